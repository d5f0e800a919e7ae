// What the pages without React share.
import { report } from "./state.js";

export const byId = (id) => document.getElementById(id);

/** Reports a native field by the value that the page last heard of through a `change` event. */
export function reportChanges(label, field, read = () => field.value) {
  let heard = read();
  field.addEventListener("change", () => (heard = read()));
  report(label, () => heard);
}

export function addOptions(select, labels, ...selected) {
  select.append(...labels.map((label) => new Option(label, `id:${label}`, false, selected.includes(label))));
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  globalThis.saved.push(globalThis.state());
});
