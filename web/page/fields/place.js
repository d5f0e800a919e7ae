// Where a field stands: what marks it when it is drawn anew, and which presses may save it.

import { formOf, isSubmitButton } from "../forms.js";
import { numberOf } from "../refs.js";
import { DIALOG, identityOf } from "../rows.js";
import { ancestorsOf, childrenOf, closestAcross, containsAcross, parentOf, rootOf } from "../tree.js";

const BUTTON = "button, a, input[type=submit], input[type=button], input[type=image], [role=button], [role=menuitem]";

/** @type {((pressed: number) => void) | undefined} */
let tellOfPress;

/** @param {AnyElement} field @returns {Facts.Marks} */
export function marksOf(field) {
  const path = [field, ...ancestorsOf(field)].map((part) => childrenOf(parentOf(part) ?? part).indexOf(part));
  const stated = ["id", "name"].filter((name) => field.getAttribute(name));
  const row = identityOf(field).row?.box;
  const rows = row ? childrenOf(parentOf(row) ?? row) : [];
  return {
    signs: [path.join(), ...stated.map((name) => `${name}=${field.getAttribute(name)}`)],
    hasOwnRow: rows.filter((other) => other.textContent === row?.textContent).length === 1,
  };
}

/** @param {AnyElement[]} fields @param {(pressed: number) => void} listener */
export function onPress(fields, listener) {
  tellOfPress = listener;
  for (const root of new Set(fields.flatMap((field) => [field, ...ancestorsOf(field)]).map(rootOf))) {
    root.addEventListener("click", noticePress, true);
    // We hold back the submit of a widget's own button as it comes down, so only one that bubbles up is real.
    root.addEventListener("submit", noticePress);
  }
}

/** @param {Event} event */
function noticePress(event) {
  const target = /** @type {AnyElement} */ (event.composedPath()[0]);
  const pressed = event.type === "submit" ? target : closestAcross(target, BUTTON);
  if (pressed) tellOfPress?.(numberOf(pressed));
}

/** @param {AnyElement} pressed @param {AnyElement} field */
export function wouldSend(pressed, field) {
  const form = isSubmitButton(pressed) ? formOf(pressed) : null;
  if (form && !form.noValidate && !pressed.formNoValidate && form.querySelector(":invalid")) return false;
  const holder = form ?? closestAcross(pressed, `form, tr, [role=row], ${DIALOG}`);
  return !holder || containsAcross(holder, field) || formOf(field) === holder;
}
