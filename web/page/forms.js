// Forms: which one a control submits, and how its fields differ from how the page came.

import { isFileInput, standInFor } from "./fields/files.js";
import { shownValue } from "./fields/value.js";
import { labelOf } from "./labels.js";
import { isSecret } from "./privacy.js";
import { isField } from "./roles.js";
import { DIALOG } from "./rows.js";
import { isOff } from "./scope.js";
import { squeeze } from "./text.js";
import { all, closestAcross, descendantsOf, isElement, matches, parentOf, rootOf } from "./tree.js";

const SUBMIT_BUTTON = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";

/** @type {WeakMap<AnyElement, Facts.Value>} */
const firstValues = new WeakMap();

/** What the browser itself acts on when the element is clicked: the link or button around it, or a label's field. @param {AnyElement} element @returns {AnyElement} */
export function activatedBy(element) {
  const activated = closestAcross(element, "a[href], area[href], button, input, label, summary") ?? element;
  return activated.localName === "label" ? (activated.control ?? activated) : activated;
}

/** @param {AnyElement} element @returns {AnyElement | null} */
export function formOf(element) {
  const owner = element.form;
  return owner?.localName === "form" ? owner : closestAcross(element, "form");
}

/** Whether pressing the element submits a form, whatever role it claims. @param {AnyElement} element */
export function isSubmitButton(element) {
  if (element.form && matches(element, SUBMIT_BUTTON)) return true;
  // A web component keeps its real button in a shadow root, and submits the form around itself.
  const host = rootOf(element).host ?? element;
  return [host.getAttribute("type"), host.type].includes("submit") && host.localName.includes("-") && !!formOf(host);
}

/** The button that Enter in one of the form's fields presses. @param {AnyElement} form @returns {AnyElement | undefined} */
export function defaultButtonOf(form) {
  return all(rootOf(form), SUBMIT_BUTTON).find((button) => button.form === form);
}

/** Remember what a field held when the page came, unless that is known. @param {AnyElement} field @param {Facts.Value} valueNow */
export function noteFirstValue(field, valueNow) {
  if (!firstValues.has(field)) firstValues.set(field, valueInMarkup(field) ?? valueNow);
}

/** The same, for whichever field holds an element that is about to be edited. @param {AnyElement} element */
export function noteFieldAround(element) {
  const field = isElement(element) && closestAcross(element.control ?? element, isField);
  if (field && !firstValues.has(field) && !isSecret(field)) noteFirstValue(field, shownValue(field));
}

/** The user may have edited a native field before we first saw it. Its markup still says how it came. @param {AnyElement} field */
function valueInMarkup(field) {
  if (field.localName === "select") {
    if ([...field.options].every((option) => option.selected === option.defaultSelected)) return undefined;
    const labels = [...field.options].filter((option) => option.defaultSelected).map((option) => squeeze(option.label));
    return field.multiple ? labels : labels[0];
  }
  if (!matches(field, "input:not([role=combobox], [type=range], [type=color]), textarea")) return undefined;
  if (field.type === "checkbox" || field.type === "radio") return field.defaultChecked;
  return field.value === field.defaultValue ? undefined : field.defaultValue;
}

/** The fields of a form, or of any other part of the page, outermost only. @param {AnyElement} container */
export function fieldsOf(container) {
  const elsewhere = container.id ? all(container.ownerDocument, "[form]") : [];
  const linked = elsewhere.filter((field) => field.form === container);
  const fields = new Set([...descendantsOf(container), ...linked].filter((part) => isField(part) || isFileInput(part)));
  return [...fields].filter((field) => !closestAcross(parentOf(field), (outer) => fields.has(outer)));
}

/** The fields that a button is likely to send are those of its form or, without one, of its dialog. @param {AnyElement} button */
export function changedFields(button) {
  const container = formOf(activatedBy(button)) ?? closestAcross(button, DIALOG);
  /** @type {Facts.ChangedField[]} */
  const changes = [];
  for (const field of container ? fieldsOf(container) : []) {
    if (isOff(field)) continue;
    if (isSecret(field)) {
      const isEdited = matches(field, "input") && field.value !== field.defaultValue;
      if (isEdited && !closestAcross(parentOf(field), isSecret))
        changes.push({ label: labelOf(field), isSecret: true });
      continue;
    }
    const after = shownValue(field);
    noteFirstValue(field, after);
    const before = firstValues.get(field);
    if (String(before ?? "") !== String(after ?? ""))
      changes.push({ label: labelOf(standInFor(field) ?? field), before, after });
  }
  return changes;
}
