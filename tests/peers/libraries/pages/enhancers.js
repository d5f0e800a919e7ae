import Choices from "choices.js";
import "choices.js/public/assets/styles/choices.css";
import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import TomSelect from "tom-select";
import "tom-select/dist/css/tom-select.css";
import { addOptions, byId } from "../parts/plain-form.js";
import { COLOURS, COUNTRIES, report } from "../parts/state.js";

addOptions(byId("country"), COUNTRIES, "Chile");
addOptions(byId("colours"), COLOURS, "Red");
for (const label of ["Country", "Colours"]) {
  const choices = new Choices(byId(label.toLowerCase()), { removeItemButton: label === "Colours" });
  report(label, () => choices.getValue(true));
}

addOptions(byId("origin"), COUNTRIES);
addOptions(byId("markets"), COUNTRIES, "Peru");
for (const label of ["Origin", "Markets"]) {
  const select = new TomSelect(byId(label.toLowerCase()), {});
  report(label, () => structuredClone(select.getValue()));
}

for (const [label, options, format] of [
  ["Due", { dateFormat: "d/m/Y" }, "Y-m-d"],
  ["Shipped", { dateFormat: "m/d/Y", allowInput: true }, "Y-m-d"],
  ["Meeting", { enableTime: true }, "Y-m-d\\TH:i"],
]) {
  const picker = flatpickr(byId(label.toLowerCase()), options);
  report(label, () => picker.selectedDates.map((date) => picker.formatDate(date, format))[0]);
}

for (const [label, options] of [
  ["Stay", { dateFormat: "d/m/Y" }],
  ["Leave", { dateFormat: "m/d/Y", allowInput: true }],
]) {
  const picker = flatpickr(byId(label.toLowerCase()), { mode: "range", ...options });
  report(label, () => picker.selectedDates.map((date) => picker.formatDate(date, "Y-m-d")).join());
}
