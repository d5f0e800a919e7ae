import * as El from "element-plus";
import "element-plus/dist/index.css";
import { createApp, h, ref } from "vue";
import { COLOURS, COUNTRIES, PARTS, report, searchCities, TERMS } from "../parts/state.js";

const options = (labels) => labels.map((label) => ({ label, value: `id:${label}` }));
const items = (Item, labels) => () => options(labels).map((option) => h(Item, option));

/** Gives the function that draws one labelled widget, whose value is kept in a Vue ref. */
function field(label, initial, Widget, props, children) {
  const value = ref(initial);
  report(label, () => JSON.parse(JSON.stringify(value.value ?? null)));
  const model = () => ({ modelValue: value.value, "onUpdate:modelValue": (changed) => (value.value = changed) });
  return () => h(El.ElFormItem, { label }, () => h(Widget, { ...props, ...model() }, children));
}

const cities = ref([]);
const remoteMethod = async (text) => (cities.value = await searchCities(text));
const fields = [
  field("Company", "Acme", El.ElInput),
  field("Quantity", 3, El.ElInputNumber),
  field("Country", "id:Chile", El.ElSelect, {}, items(El.ElOption, COUNTRIES)),
  field("Origin", null, El.ElSelect, { filterable: true, clearable: true }, items(El.ElOption, COUNTRIES)),
  field("Colours", ["id:Red"], El.ElSelect, { multiple: true }, items(El.ElOption, COLOURS)),
  field("Part", "id:Part 2", El.ElSelectV2, { options: options(PARTS) }),
  field("City", null, El.ElSelect, { filterable: true, remote: true, clearable: true, remoteMethod }, () =>
    items(El.ElOption, cities.value)(),
  ),
  field("Preferred", false, El.ElSwitch),
  field("Terms", "id:Net 30", El.ElRadioGroup, {}, items(El.ElRadio, TERMS)),
  field("Discount", 20, El.ElSlider),
  field("Rating", 2, El.ElRate),
  field("Due", "2025-01-15", El.ElDatePicker, { valueFormat: "YYYY-MM-DD" }),
  field("Shipped", null, El.ElDatePicker, { valueFormat: "YYYY-MM-DD", format: "DD/MM/YYYY" }),
  field("Opens", "09:00", El.ElTimePicker, { valueFormat: "HH:mm" }),
];

const render = () => h(El.ElForm, { style: "width: 520px" }, () => fields.map((draw) => draw()));
createApp({ render }).mount(document.body.appendChild(document.createElement("main")));
