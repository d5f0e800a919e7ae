// Typing and choosing, with the events by which frameworks learn of a change. Assigning to `value` alone tells them nothing.

import { clickOn, pressWithoutClick, sendKey } from "../acting/events.js";
import { closestAcross, containsAcross, descendantsOf, matches, parentOf, windowOf } from "../tree.js";
import { isRealField, outerBoxOf } from "./box.js";

/** React replaces the setter on each field to tell its own writes from a user's, so we use the browser's. @param {AnyElement} field @param {string} property @param {unknown} value */
function setNatively(field, property, value) {
  Reflect.set(Object.getPrototypeOf(field), property, value, field);
}

/** @param {AnyElement} target @param {"beforeinput" | "input"} type @param {string} text "" for a deletion @returns {boolean} false if prevented */
export function sendInputEvent(target, type, text) {
  const { InputEvent } = windowOf(target) ?? window;
  const change = text ? { inputType: "insertText", data: text } : { inputType: "deleteContentBackward" };
  return target.dispatchEvent(
    new InputEvent(type, { ...change, bubbles: true, composed: true, cancelable: type === "beforeinput" }),
  );
}

/** @param {AnyElement} field */
export function sendChange(field) {
  field.dispatchEvent(new (windowOf(field) ?? window).Event("change", { bubbles: true }));
}

/** @param {AnyElement} radio */
export function uncheck(radio) {
  setNatively(radio, "checked", false);
  sendChange(radio);
}

/** Replace all of an input's text in one edit, as an on-screen keyboard does. @param {AnyElement} field @param {string} text */
export function replaceText(field, text) {
  // Such keyboards report no particular key either, so no shortcut of the page can be set off.
  const { KeyboardEvent } = windowOf(field) ?? window;
  const key = { key: "Unidentified", bubbles: true, composed: true };
  field.dispatchEvent(new KeyboardEvent("keydown", key));
  setNatively(field, "value", text);
  sendInputEvent(field, "input", text);
  field.dispatchEvent(new KeyboardEvent("keyup", key));
}

/** @param {AnyElement} field */
export function selectAllIn(field) {
  if (matches(field, "input, textarea")) field.select();
  else field.ownerDocument.getSelection()?.selectAllChildren(field);
}

/** Type one character at the caret, or Backspace. A mask may prevent any step, and do the edit itself. @param {AnyElement} field @param {string} key */
export function typeKey(field, key) {
  const text = key === "Backspace" ? "" : key;
  sendKey(field, key, {}, () => {
    if (!sendInputEvent(field, "beforeinput", text)) return;
    if (matches(field, ":focus")) field.ownerDocument.execCommand(text ? "insertText" : "delete", false, text);
    else if (matches(field, "input, textarea")) replaceText(field, text && field.value + text);
  });
}

/** @param {AnyElement} select @param {AnyElement[]} wanted */
export function selectOptions(select, wanted) {
  select.selectedIndex = -1;
  for (const option of wanted) if (select.contains(option)) option.selected = true;
  select.dispatchEvent(new (windowOf(select) ?? window).Event("input", { bubbles: true, composed: true }));
  sendChange(select);
}

/** @param {AnyElement} thumb @param {number} fraction */
export function pressTrack(thumb, fraction) {
  const isUpright = matches(thumb, "[aria-orientation=vertical]");
  const length = (/** @type {AnyElement} */ part) => (isUpright ? part.offsetHeight : part.offsetWidth);
  const track = closestAcross(thumb, (part) => length(part) > 4 * Math.max(length(thumb), 12));
  const controls = track ? descendantsOf(track).filter((part) => matches(part, "[role=slider], button, a")) : [];
  if (!track || controls.length !== 1) return;
  const { left, bottom, width, height } = track.getBoundingClientRect();
  const place = isUpright
    ? { clientX: left + width / 2, clientY: bottom - height * fraction }
    : { clientX: left + width * fraction, clientY: bottom - height / 2 };
  pressWithoutClick(track, place);
}

/**
 * Click a part of a widget without submitting its form, as a button that lacks `type="button"` would.
 * @param {AnyElement} part @param {"click" | "double"} how
 */
export function pressPart(part, how) {
  if (!part.isConnected) return;
  const root = part.getRootNode();
  const button = closestAcross(part, "button, input");
  const hold = (/** @type {Event} */ event) => {
    if (!button || /** @type {SubmitEvent} */ (event).submitter !== button) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  root.addEventListener("submit", hold, true);
  clickOn(part, how);
  root.removeEventListener("submit", hold, true);
}

/**
 * Press the blank page next to a field, which closes its popup. The spot is as near as can be, so that it lies inside any
 * dialog around the field. No click follows, since the spot may be a row that opens on one.
 * @param {AnyElement} field
 */
export function pressBeside(field) {
  const holdsOthers = (/** @type {AnyElement} */ part) =>
    matches(part, "form, dialog, [role=dialog], body") ||
    descendantsOf(part).some((other) => isRealField(other) && !containsAcross(box, other));
  const box = outerBoxOf(field);
  const spot = closestAcross(parentOf(box), holdsOthers);
  if (spot) pressWithoutClick(spot);
}
