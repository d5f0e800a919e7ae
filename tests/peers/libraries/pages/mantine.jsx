import * as Mantine from "@mantine/core";
import "@mantine/core/styles.css";
import { DateInput, DatePickerInput, TimePicker } from "@mantine/dates";
import "@mantine/dates/styles.css";
import { Controlled, save, show } from "../parts/controlled.jsx";
import { COLOURS, COUNTRIES, TERMS } from "../parts/state.js";

const options = (labels) => labels.map((label) => ({ label, value: `id:${label}` }));

const Field = ({ label, initial, widget: Widget, ...props }) => (
  <Controlled {...{ label, initial }}>
    {(value, set) => <Widget {...{ label, value, ...props }} onChange={set} />}
  </Controlled>
);

show(
  <Mantine.MantineProvider>
    <form onSubmit={save} style={{ width: 520 }}>
      <h1>Mantine</h1>
      <Field
        label="Price"
        initial={4.25}
        widget={Mantine.NumberInput}
        prefix="€"
        decimalSeparator=","
        thousandSeparator="."
      />
      <Field label="Country" initial="id:Chile" widget={Mantine.Select} data={options(COUNTRIES)} />
      <Field
        label="Origin"
        initial={null}
        widget={Mantine.Select}
        data={options(COUNTRIES)}
        searchable
        placeholder="Choose"
      />
      <Field label="Colours" initial={["id:Red"]} widget={Mantine.MultiSelect} data={options(COLOURS)} />
      <Field label="Tags" initial={["old"]} widget={Mantine.TagsInput} />
      <Field label="Nickname" initial="" widget={Mantine.Autocomplete} data={["Ace", "Bee"]} />
      <Field label="Terms" initial="Net 30" widget={Mantine.Radio.Group}>
        {TERMS.map((term) => (
          <Mantine.Radio key={term} value={term} label={term} />
        ))}
      </Field>
      <Field label="Extras" initial={["Red"]} widget={Mantine.Checkbox.Group}>
        {COLOURS.map((colour) => (
          <Mantine.Checkbox key={colour} value={colour} label={colour} />
        ))}
      </Field>
      <Controlled label="Preferred" initial={false}>
        {(value, set, label) => (
          <Mantine.Switch label={label} checked={value} onChange={(event) => set(event.target.checked)} />
        )}
      </Controlled>
      <Controlled label="Discount" initial={20}>
        {(value, set, label) => <Mantine.Slider thumbLabel={label} value={value} onChange={set} />}
      </Controlled>
      <Field label="Due" initial="2025-01-15" widget={DateInput} />
      <Field label="Shipped" initial="2025-01-15" widget={DatePickerInput} />
      <Field label="Opens" initial="09:00" widget={TimePicker} />
    </form>
  </Mantine.MantineProvider>,
);
