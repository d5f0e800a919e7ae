// Forms: which one a control submits, and how its fields differ from how the page came.

import { ANY_FIELD, isRealField, offersAList } from "./fields/box.js";
import { isFileInput, standInFor } from "./fields/files.js";
import { membersOf, RADIO } from "./fields/groups.js";
import { shownValue } from "./fields/value.js";
import { labelOf } from "./reading/labels.js";
import { isSecret } from "./privacy.js";
import { numberOf, numberOrNull } from "./refs.js";
import { isField } from "./reading/roles.js";
import { DIALOG } from "./rows.js";
import { isOff } from "./scope.js";
import { squeeze } from "./reading/text.js";
import {
  all,
  closestAcross,
  descendantsOf,
  isElement,
  isRendered,
  matches,
  neighboursOf,
  parentOf,
  rootOf,
  subtreeOf,
} from "./tree.js";

const MIXED = "[type=checkbox]:indeterminate, [aria-checked=mixed]";
const SUBMIT_BUTTON = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";

/** @type {WeakMap<AnyElement, Facts.Value>} */
const firstValues = new WeakMap();
/** The checkboxes that were neither on nor off at first. @type {WeakSet<AnyElement>} */
const firstMixed = new WeakSet();
/** The fields of dialogs that have closed. Their markup does not say how they come the next time. @type {WeakSet<AnyElement>} */
const reused = new WeakSet();

/** A dialog is often filled with another record each time that it opens. */
const dialogs = new ResizeObserver((entries) => {
  for (const dialog of entries.map(({ target }) => /** @type {AnyElement} */ (target))) {
    if (isRendered(dialog)) continue;
    dialogs.unobserve(dialog);
    for (const field of descendantsOf(dialog)) {
      firstMixed.delete(field);
      if (firstValues.delete(field)) reused.add(field);
    }
  }
});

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
  if (firstValues.has(field)) return;
  const dialog = closestAcross(field, DIALOG);
  if (dialog) dialogs.observe(dialog);
  if (matches(field, MIXED)) firstMixed.add(field);
  // A script fills a dialog's fields as it opens, and then only the browser knows whether the user has been at them.
  const isScripted = reused.has(field) || (dialog && !field.matches(":user-valid, :user-invalid"));
  firstValues.set(field, (isScripted && !isFileInput(field) ? undefined : valueInMarkup(field)) ?? valueNow);
}

/** The same, for whichever field holds an element that is about to be edited. @param {AnyElement} element */
export function noteFieldAround(element) {
  const field = isElement(element) && closestAcross(element.control ?? element, isField);
  if (field && !firstValues.has(field) && !isSecret(field)) noteFirstValue(field, shownValue(field));
}

/** The user may have edited a native field before we first saw it. Its markup still says how it came. @param {AnyElement} field */
function valueInMarkup(field) {
  if (!matches(field, "select, input:not([role=combobox], [type=range], [type=color]), textarea")) return;
  if (field.type === "checkbox" || field.type === "radio") return field.defaultChecked;
  const isList = field.localName === "select";
  const isAsWritten = isList
    ? [...field.options].every((option) => option.selected === option.defaultSelected)
    : field.value === field.defaultValue;
  // Where the markup selects no option, a script may have chosen one.
  if (isAsWritten || (isList && !field.multiple && !field.querySelector("[selected]") && !field.matches(":user-valid")))
    return undefined;
  // The browser tidies what the markup says, as it does for a reset.
  const form = field.ownerDocument.createElement("form");
  const copy = /** @type {AnyElement} */ (form.appendChild(field.cloneNode(true)));
  form.reset();
  const labels = isList ? [...copy.selectedOptions].map((option) => squeeze(option.label)) : [];
  return isList ? (field.multiple ? labels : labels[0]) : copy.value;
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
  const told = new Set();
  for (const field of container ? fieldsOf(container) : []) {
    if (isOff(field) || told.has(field)) continue;
    if (isSecret(field)) {
      const isEdited = matches(field, "input") && field.value !== field.defaultValue;
      if (isEdited && !closestAcross(parentOf(field), isSecret))
        changes.push({ element: numberOf(field), isSecret: true });
      continue;
    }
    const radios = matches(field, RADIO)
      ? membersOf(field).members.filter((radio) => !isSecret(radio) && !isOff(radio))
      : [];
    for (const radio of radios) told.add(radio);
    const [before, after] = radios.length > 1 ? choicesAmong(radios) : valuesOf(field);
    const [wasMixed, isMixed] = [firstMixed.has(field), matches(field, MIXED)];
    if (String(before ?? "") === String(after ?? "") && wasMixed === isMixed) continue;
    const isUnseen = matches(field, ANY_FIELD) && !isRealField(field);
    const shownBy = numberOrNull(isUnseen && field.localName === "select" ? widgetInPlaceOf(field) : null);
    changes.push({
      element: numberOf(standInFor(field) ?? field),
      before,
      after,
      wasMixed,
      isMixed,
      isUnseen,
      shownBy,
    });
  }
  return changes;
}

/** What a field held at first, and what it holds now. @param {AnyElement} field */
function valuesOf(field) {
  const now = shownValue(field);
  noteFirstValue(field, now);
  return [firstValues.get(field), now];
}

/** The same for radio buttons, whose value is the label of the chosen one. @param {AnyElement[]} radios */
function choicesAmong(radios) {
  const values = radios.map(valuesOf);
  const chosen = [0, 1].map((when) => radios.find((_, index) => values[index][when]));
  return chosen.map((radio) => (radio ? labelOf(radio) : ""));
}

/** The widget that shows the choice of a hidden list. @param {AnyElement} select */
export function widgetInPlaceOf(select) {
  const beside = neighboursOf(select).flatMap(subtreeOf);
  return closestAcross(parentOf(select), offersAList) ?? beside.find((part) => offersAList(part) && isRendered(part));
}
