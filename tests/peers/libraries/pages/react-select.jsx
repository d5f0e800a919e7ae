import Select from "react-select";
import AsyncSelect from "react-select/async";
import { Controlled, idOf, save, show } from "../parts/controlled.jsx";
import { COLOURS, COUNTRIES, searchCities } from "../parts/state.js";

const option = (label) => ({ label, value: `id:${label}` });
const ids = (chosen) => (Array.isArray(chosen) ? chosen.map(ids) : chosen?.value);

const Field = ({ label, initial, widget: Widget = Select, ...props }) => (
  <Controlled {...{ label, initial }} as={ids}>
    {(value, set) => (
      <>
        <label htmlFor={idOf(label)}>{label}</label>
        <Widget inputId={idOf(label)} {...{ value, ...props }} onChange={set} />
      </>
    )}
  </Controlled>
);

show(
  <form onSubmit={save} style={{ width: 520 }}>
    <h1>react-select</h1>
    <Field label="Country" initial={option("Chile")} options={COUNTRIES.map(option)} isSearchable={false} />
    <Field label="Origin" initial={null} options={COUNTRIES.map(option)} isClearable menuPortalTarget={document.body} />
    <Field label="Colours" initial={[option("Red")]} options={COLOURS.map(option)} isMulti />
    <Field
      label="City"
      initial={option("Oslo")}
      widget={AsyncSelect}
      loadOptions={async (text) => (await searchCities(text)).map(option)}
    />
  </form>,
);
