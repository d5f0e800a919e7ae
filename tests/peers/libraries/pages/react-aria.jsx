import { parseDate, parseDateTime, parseTime } from "@internationalized/date";
import * as Aria from "react-aria-components";
import { Controlled, save, show } from "../parts/controlled.jsx";
import { COLOURS, COUNTRIES, TERMS } from "../parts/state.js";
import "../parts/unstyled.css";

const items = (labels) =>
  labels.map((label) => (
    <Aria.ListBoxItem key={label} id={`id:${label}`}>
      {label}
    </Aria.ListBoxItem>
  ));
const popover = (labels) => (
  <Aria.Popover>
    <Aria.ListBox>{items(labels)}</Aria.ListBox>
  </Aria.Popover>
);
const segments = <Aria.DateInput>{(segment) => <Aria.DateSegment segment={segment} />}</Aria.DateInput>;
const iso = (value) => value?.toString().replace(/(\d\d:\d\d):00$/, "$1");

const Field = ({ label, initial, as, widget: Widget, children, ...props }) => (
  <Controlled {...{ label, initial, as }}>
    {(value, set) => (
      <Widget {...{ value, ...props }} onChange={set}>
        <Aria.Label>{label}</Aria.Label>
        {children}
      </Widget>
    )}
  </Controlled>
);

show(
  <form onSubmit={save}>
    <h1>React Aria</h1>
    <Aria.I18nProvider locale="de-DE">
      <Field label="Price" initial={4} widget={Aria.NumberField} formatOptions={{ style: "currency", currency: "EUR" }}>
        <Aria.Input />
      </Field>
      <Field label="Shipped" initial={null} as={iso} widget={Aria.DateField}>
        {segments}
      </Field>
    </Aria.I18nProvider>
    <Field label="Country" initial="id:Chile" widget={Aria.Select}>
      <Aria.Button>
        <Aria.SelectValue />
      </Aria.Button>
      {popover(COUNTRIES)}
    </Field>
    <Field label="Origin" initial={null} widget={Aria.ComboBox}>
      <Aria.Input />
      <Aria.Button>▼</Aria.Button>
      {popover(COUNTRIES)}
    </Field>
    <Controlled label="Colours" initial={new Set(["id:Red"])} as={(keys) => [...keys]}>
      {(value, set, label) => (
        <Aria.ListBox aria-label={label} selectionMode="multiple" selectedKeys={value} onSelectionChange={set}>
          {items(COLOURS)}
        </Aria.ListBox>
      )}
    </Controlled>
    <Controlled label="Preferred" initial={false}>
      {(value, set, label) => (
        <Aria.Switch isSelected={value} onChange={set}>
          {label}
        </Aria.Switch>
      )}
    </Controlled>
    <Field label="Terms" initial="Net 30" widget={Aria.RadioGroup}>
      {TERMS.map((term) => (
        <Aria.Radio key={term} value={term}>
          {term}
        </Aria.Radio>
      ))}
    </Field>
    <Field label="Discount" initial={20} widget={Aria.Slider}>
      <Aria.SliderTrack className="slider">
        <Aria.SliderThumb className="thumb" />
      </Aria.SliderTrack>
    </Field>
    <Aria.I18nProvider locale="en-US">
      <Field label="Due" initial={parseDate("2025-01-15")} as={iso} widget={Aria.DateField}>
        {segments}
      </Field>
      <Field label="Opens" initial={parseTime("09:00")} as={iso} widget={Aria.TimeField}>
        {segments}
      </Field>
      <Field label="Meeting" initial={parseDateTime("2025-01-15T15:00")} as={iso} widget={Aria.DateField}>
        {segments}
      </Field>
    </Aria.I18nProvider>
  </form>,
);
