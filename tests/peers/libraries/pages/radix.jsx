import { Checkbox, RadioGroup, Slider, Switch, Toggle, ToggleGroup } from "radix-ui";
import { Controlled, idOf, save, show } from "../parts/controlled.jsx";
import { RadixSelect } from "../parts/radix-select.jsx";
import { COUNTRIES, PARTS, TERMS } from "../parts/state.js";
import "../parts/radix.css";

const Checked = ({ label, initial, widget: Widget }) => (
  <Controlled {...{ label, initial }}>
    {(value, set) => (
      <>
        <Widget id={idOf(label)} checked={value} onCheckedChange={set} />
        <label htmlFor={idOf(label)}>{label}</label>
      </>
    )}
  </Controlled>
);

show(
  <form onSubmit={save}>
    <h1>Radix</h1>
    <RadixSelect label="Country" initial="id:Chile" options={COUNTRIES} />
    <RadixSelect label="Part" initial="id:Part 2" options={PARTS.slice(0, 120)} />
    <Checked label="Preferred" initial={false} widget={Switch.Root} />
    <Checked label="Insured" initial={true} widget={Checkbox.Root} />
    <Controlled label="Terms" initial="Net 30">
      {(value, set, label) => (
        <RadioGroup.Root aria-label={label} value={value} onValueChange={set}>
          {TERMS.map((term) => (
            <label key={term}>
              <RadioGroup.Item value={term} />
              {term}
            </label>
          ))}
        </RadioGroup.Root>
      )}
    </Controlled>
    <Controlled label="View" initial="List">
      {(value, set, label) => (
        <ToggleGroup.Root type="single" aria-label={label} value={value} onValueChange={set}>
          <ToggleGroup.Item value="List">List</ToggleGroup.Item>
          <ToggleGroup.Item value="Board">Board</ToggleGroup.Item>
        </ToggleGroup.Root>
      )}
    </Controlled>
    <Controlled label="Pinned" initial={false}>
      {(value, set, label) => (
        <Toggle.Root pressed={value} onPressedChange={set}>
          {label}
        </Toggle.Root>
      )}
    </Controlled>
    <Controlled label="Discount" initial={[20]} as={([value]) => value}>
      {(value, set, label) => (
        <Slider.Root className="slider" value={value} max={1000} onValueChange={set}>
          <Slider.Thumb aria-label={label} />
        </Slider.Root>
      )}
    </Controlled>
    <button>Save</button>
  </form>,
);
