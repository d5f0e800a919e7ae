// Pressing a key. Browsers take no action of their own for a key event that a script made, so it is taken here.

import { tabbable } from "tabbable";

import { focusOn, sendKey } from "./events.js";
import { defaultButtonOf } from "../forms.js";
import { isInScope } from "../scope.js";
import { activeElement, all, closestAcross, containsAcross, matches, one, subtreeOf, windowOf } from "../tree.js";

const PRESSED_BY_BOTH = "button, summary, input[type=button], input[type=submit], input[type=reset], input[type=image]";
const ACTIVATING_KEYS = ["Enter", "Space", "Delete", "Backspace", "F2"];

/** @param {AnyElement} element @param {string} name a key's name, "Space" or "Shift+Tab" */
export function pressKey(element, name) {
  // A menu or a dialog is steered through whichever of its items has the focus. A key that acts goes to the element
  // itself, since that is what the step was judged by.
  const active = activeElement();
  const hasValue = active && matches(active, "[type=radio], [role=radio], [role=slider]");
  const isSteered = active && !hasValue && containsAcross(element, active) && isInScope(active);
  const target = isSteered && !ACTIVATING_KEYS.includes(name) ? active : element;
  focusOn(target);
  const key = name === "Space" ? " " : name.replace("Shift+", "");
  if (!sendKey(target, key, { shiftKey: name.startsWith("Shift+") }) || !target.isConnected) return;
  if (key === "Enter") actOnEnter(target);
  else if (key === " " && matches(target, `${PRESSED_BY_BOTH}, input[type=checkbox], input[type=radio]`))
    target.click();
  else if (key === "Escape") closeTopLayer(target);
  else if (key === "Tab" && activeElement() === target) moveFocus(target, name === "Tab" ? 1 : -1);
}

/** @param {AnyElement} element */
function actOnEnter(element) {
  if (matches(element, `${PRESSED_BY_BOTH}, a[href]`)) return element.click();
  if (element.localName !== "input" || !element.form) return;
  const button = defaultButtonOf(element.form);
  const textFields = all(element.form, "input:not([type=hidden], [type=checkbox], [type=radio], [type=button])");
  if (button) button.click();
  else if (textFields.length === 1) windowOf(element).HTMLFormElement.prototype.requestSubmit.call(element.form);
}

/** @param {AnyElement} element */
function closeTopLayer(element) {
  const popover = one(element.ownerDocument, ":popover-open:not([popover=manual])");
  if (popover && isInScope(popover)) return popover.hidePopover();
  const dialog = closestAcross(element, "dialog:modal:not([closedby=none])");
  if (dialog?.dispatchEvent(new Event("cancel", { cancelable: true }))) dialog.close();
}

/** @param {AnyElement} element @param {1 | -1} direction */
function moveFocus(element, direction) {
  const holder = closestAcross(element, "dialog:modal, body") ?? element;
  const stops = /** @type {AnyElement[]} */ (tabbable(holder, { getShadowRoot: true })).filter(isInScope);
  if (direction < 0) stops.reverse();
  // From an element that is no stop itself, Tab goes to the nearest one on that side that has no rank.
  const drawn = subtreeOf(holder);
  const isAhead = (/** @type {AnyElement} */ stop) =>
    stop.tabIndex <= 0 && direction * (drawn.indexOf(stop) - drawn.indexOf(element)) > 0;
  const next = (stops.includes(element) ? stops[stops.indexOf(element) + 1] : stops.find(isAhead)) ?? stops[0];
  if (next) focusOn(next);
}
