import * as Ant from "antd";
import dayjs from "dayjs";
import { CitySearch, Controlled, idOf, save, show } from "../parts/controlled.jsx";
import { COLOURS, COUNTRIES, PARTS, TERMS } from "../parts/state.js";

const options = (labels) => labels.map((label) => ({ label, value: `id:${label}` }));
const day = (value) => value?.format("YYYY-MM-DD");
const REGIONS = [
  { value: "cl", label: "Chile", title: "Chile", children: [{ value: "scl", label: "Santiago", title: "Santiago" }] },
  { value: "no", label: "Norway", title: "Norway", children: [{ value: "osl", label: "Oslo", title: "Oslo" }] },
];

/** Ant's widgets share the props `id`, `value` and `onChange`. `from` names the property of an event to take. */
function Field({ label, initial, as, widget: Widget, from, ...props }) {
  const valueProp = Widget === Ant.Switch || Widget === Ant.Checkbox ? "checked" : "value";
  const isGroup = [Ant.Radio.Group, Ant.Segmented].includes(Widget);
  return (
    <Controlled {...{ label, initial, as }}>
      {(value, set) => (
        <Ant.Form.Item label={label} htmlFor={idOf(label)} style={{ margin: 0 }}>
          <Widget
            id={idOf(label)}
            {...{ [valueProp]: value, ...(isGroup && { "aria-label": label }), ...props }}
            onChange={(change) => set(from ? change.target[from] : change)}
          />
        </Ant.Form.Item>
      )}
    </Controlled>
  );
}

show(
  <form onSubmit={save} style={{ width: 520 }}>
    <h1>Ant Design</h1>
    <Field label="Company" initial="Acme" widget={Ant.Input} from="value" />
    <Field label="Notes" initial="" widget={Ant.Input.TextArea} from="value" />
    <Field label="Quantity" initial={3} widget={Ant.InputNumber} min={1} max={99} />
    <Field label="Price" initial={4} widget={Ant.InputNumber} decimalSeparator="," precision={2} />
    <Field label="Country" initial="id:Chile" widget={Ant.Select} options={options(COUNTRIES)} />
    <Field
      label="Origin"
      widget={Ant.Select}
      options={options(COUNTRIES)}
      placeholder="Choose"
      allowClear
      showSearch={{ optionFilterProp: "label" }}
    />
    <Field label="Part" initial="id:Part 2" widget={Ant.Select} options={options(PARTS)} />
    <Field label="Colours" initial={["id:Red"]} widget={Ant.Select} mode="multiple" options={options(COLOURS)} />
    <Field label="Tags" initial={["old"]} widget={Ant.Select} mode="tags" />
    <CitySearch>
      {(cities, search, loading) => (
        <Field
          label="City"
          widget={Ant.Select}
          options={options(cities)}
          loading={loading}
          allowClear
          showSearch={{ filterOption: false, onSearch: search }}
        />
      )}
    </CitySearch>
    <Field label="Nickname" initial="" widget={Ant.AutoComplete} options={[{ value: "Ace" }, { value: "Bee" }]} />
    <Field label="Office" initial="scl" widget={Ant.TreeSelect} treeData={REGIONS} treeDefaultExpandAll />
    <Field label="Region" initial={["cl", "scl"]} widget={Ant.Cascader} options={REGIONS} />
    <Field label="Preferred" initial={false} widget={Ant.Switch} />
    <Field label="Insured" initial={true} widget={Ant.Checkbox} from="checked" />
    <Field label="Terms" initial="id:Net 30" widget={Ant.Radio.Group} options={options(TERMS)} from="value" />
    <Field label="View" initial="List" widget={Ant.Segmented} options={["List", "Board"]} />
    <Field label="Discount" initial={20} widget={Ant.Slider} ariaLabelForHandle="Discount" />
    <Field label="Due" initial={dayjs("2025-01-15")} as={day} widget={Ant.DatePicker} />
    <Field label="Shipped" as={day} widget={Ant.DatePicker} format="DD/MM/YYYY" />
    <Field
      label="Opens"
      initial={dayjs("2025-01-15T09:00")}
      as={(value) => value?.format("HH:mm")}
      widget={Ant.TimePicker}
    />
    <Controlled label="Voucher" initial="">
      {(_, set, label) => <Ant.Input.OTP aria-label={label} length={4} onInput={(boxes) => set(boxes.join(""))} />}
    </Controlled>
    <Ant.Button htmlType="submit">Save</Ant.Button>
  </form>,
);
