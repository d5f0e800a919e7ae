import * as Ui from "@headlessui/react";
import { useState } from "react";
import { Controlled, save, show } from "../parts/controlled.jsx";
import { COLOURS, COUNTRIES, PARTS, TERMS } from "../parts/state.js";
import "../parts/unstyled.css";

const Field = ({ label, initial, children }) => (
  <Controlled {...{ label, initial }}>
    {(value, onChange) => (
      <Ui.Field>
        <Ui.Label>{label}</Ui.Label>
        {children({ value, onChange })}
      </Ui.Field>
    )}
  </Controlled>
);

const List = ({ options, ...props }) => (
  <Ui.Listbox {...props}>
    <Ui.ListboxButton>{props.multiple ? `${props.value.length} selected` : props.value}</Ui.ListboxButton>
    <Ui.ListboxOptions anchor="bottom">
      {options.map((option) => (
        <Ui.ListboxOption key={option} value={option}>
          {option}
        </Ui.ListboxOption>
      ))}
    </Ui.ListboxOptions>
  </Ui.Listbox>
);

function Search({ options, ...props }) {
  const [query, setQuery] = useState("");
  const found = options.filter((option) => option.toLowerCase().includes(query.toLowerCase()));
  return (
    <Ui.Combobox {...props} virtual={{ options: found }} onClose={() => setQuery("")}>
      <Ui.ComboboxInput displayValue={(option) => option ?? ""} onChange={(event) => setQuery(event.target.value)} />
      <Ui.ComboboxOptions anchor="bottom" style={{ width: 200, "--anchor-max-height": "240px" }}>
        {({ option }) => <Ui.ComboboxOption value={option}>{option}</Ui.ComboboxOption>}
      </Ui.ComboboxOptions>
    </Ui.Combobox>
  );
}

show(
  <form onSubmit={save}>
    <h1>Headless UI</h1>
    <Field label="Country" initial="Chile">
      {(props) => <List {...props} options={COUNTRIES} />}
    </Field>
    <Field label="Colours" initial={["Red"]}>
      {(props) => <List {...props} options={COLOURS} multiple />}
    </Field>
    <Field label="Origin" initial={null}>
      {(props) => <Search {...props} options={COUNTRIES} />}
    </Field>
    <Field label="Part" initial="Part 2">
      {(props) => <Search {...props} options={PARTS} />}
    </Field>
    <Field label="Preferred" initial={false}>
      {({ value, onChange }) => <Ui.Switch checked={value} onChange={onChange} />}
    </Field>
    <Field label="Insured" initial={true}>
      {({ value, onChange }) => <Ui.Checkbox checked={value} onChange={onChange} />}
    </Field>
    <Field label="Terms" initial="Net 30">
      {(props) => (
        <Ui.RadioGroup {...props} aria-label="Terms">
          {TERMS.map((term) => (
            <Ui.Field key={term}>
              <Ui.Radio value={term} />
              <Ui.Label>{term}</Ui.Label>
            </Ui.Field>
          ))}
        </Ui.RadioGroup>
      )}
    </Field>
  </form>,
);
