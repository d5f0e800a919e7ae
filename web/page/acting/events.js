// The events that a user's pointer and keyboard cause, in the order in which browsers send them.

import { ANY_CONTROL } from "../reading/labels.js";
import { activeElement, ancestorsOf, closestAcross, containsAcross, matches, rootOf, windowOf } from "../tree.js";

const FOCUSABLE = "a[href], button, input, select, textarea, summary, iframe, [tabindex], [contenteditable]";
/** Older handlers still read `keyCode` and `which`. @type {Record<string, number>} */
const KEY_CODES = {
  ...{ Backspace: 8, Tab: 9, Enter: 13, Escape: 27, " ": 32, Delete: 46, F2: 113 },
  ...{ PageUp: 33, PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 },
};

/** The element that our pointer was last moved to. @type {WeakRef<AnyElement> | undefined} */
let lastHovered;

/** @param {AnyElement} element @param {string} type @param {MouseEventInit} [details] @returns {boolean} false if prevented */
export function sendPointerEvent(element, type, details = {}) {
  const view = windowOf(element);
  if (!view) return false;
  const box = element.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  const travels = !/enter|leave/.test(type);
  const Kind = /^pointer|^click|^contextmenu/.test(type) ? view.PointerEvent : view.MouseEvent;
  return element.dispatchEvent(
    new Kind(type, {
      ...{ bubbles: travels, cancelable: travels, composed: travels, view },
      ...{ clientX: x, clientY: y, screenX: x, screenY: y },
      ...{ pointerId: 1, pointerType: "mouse", isPrimary: true, pressure: details.buttons ? 0.5 : 0 },
      ...details,
    }),
  );
}

/** `element` and those of its ancestors that do not also hold `other`, innermost first. @param {AnyElement} element @param {AnyElement | undefined} other */
function ancestorsApartFrom(element, other) {
  return [element, ...ancestorsOf(element)].filter((part) => !other || !containsAcross(part, other));
}

/** Move the pointer off whatever we last pointed at, and onto `element`. @param {AnyElement} element @param {MouseEventInit} [place] */
export function hoverOver(element, place) {
  const remembered = lastHovered?.deref();
  const previous = remembered?.isConnected ? remembered : undefined;
  lastHovered = new WeakRef(element);
  for (const kind of ["pointer", "mouse"]) {
    if (previous && previous !== element) {
      sendPointerEvent(previous, `${kind}out`, { ...place, relatedTarget: element });
      for (const left of ancestorsApartFrom(previous, element)) {
        sendPointerEvent(left, `${kind}leave`, { ...place, relatedTarget: element });
      }
    }
    // The user's own pointer may have closed what our last hover opened, so a repeated hover enters again.
    const from = previous === element ? undefined : previous;
    sendPointerEvent(element, `${kind}over`, { ...place, relatedTarget: from });
    for (const entered of ancestorsApartFrom(element, from).reverse()) {
      sendPointerEvent(entered, `${kind}enter`, { ...place, relatedTarget: from });
    }
    sendPointerEvent(element, `${kind}move`, place);
  }
}

/**
 * The innermost part of `element` under its middle, which is what a real click lands on. It is never a part of another
 * control, such as the close button on a tab: the step was judged by `element` alone.
 * @param {AnyElement} element
 */
export function partUnderPointer(element) {
  const box = element.getBoundingClientRect();
  const hit = rootOf(element).elementFromPoint?.(box.left + box.width / 2, box.top + box.height / 2);
  const owner = closestAcross(hit, (up) => up === element || up.onclick || matches(up, `${ANY_CONTROL}, label`));
  return hit && owner === element ? hit : element;
}

/** Press and release the button, with no click to follow. @param {AnyElement} element @param {MouseEventInit} [place] */
export function pressWithoutClick(element, place) {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
    sendPointerEvent(element, type, { ...place, buttons: type.endsWith("down") ? 1 : 0 });
  }
}

/** @param {AnyElement} element @param {"click" | "double" | "right" | "hover"} how */
export function clickOn(element, how) {
  const part = partUnderPointer(element);
  hoverOver(part);
  if (how === "hover") return;
  const [button, buttons] = how === "right" ? [2, 2] : [0, 1];
  // A handler may draw the control's inside again between two events, and then the control itself gets the rest.
  const send = (/** @type {string} */ type, /** @type {MouseEventInit} */ details) =>
    sendPointerEvent(part.isConnected ? part : element, type, { button, ...details });
  for (const detail of how === "double" ? [1, 2] : [1]) {
    const sendsMouseEvents = send("pointerdown", { buttons });
    if (sendsMouseEvents && send("mousedown", { buttons, detail })) moveFocusByPress(element);
    if (how === "right") send("contextmenu", { buttons });
    send("pointerup", {});
    if (sendsMouseEvents) send("mouseup", { detail });
    if (how !== "right") send("click", { detail });
  }
  if (how === "double") send("dblclick", { detail: 2 });
}

/** @param {AnyElement} element */
function moveFocusByPress(element) {
  const focusable = closestAcross(element, FOCUSABLE);
  const active = activeElement();
  if (focusable) focusOn(focusable);
  else if (active) blurFrom(active);
}

/** @param {AnyElement} element @param {"focus" | "blur"} type @param {AnyElement | null} relatedTarget */
function sendFocusEvents(element, type, relatedTarget) {
  const { FocusEvent } = windowOf(element) ?? window;
  element.dispatchEvent(new FocusEvent(type, { composed: true, relatedTarget }));
  const bubbling = type === "focus" ? "focusin" : "focusout";
  element.dispatchEvent(new FocusEvent(bubbling, { bubbles: true, composed: true, relatedTarget }));
}

/** Whether the browser itself sent `type` to the element while `move` ran. @param {AnyElement} element @param {string} type @param {() => void} move */
function causesEvent(element, type, move) {
  let wasSent = false;
  const note = () => (wasSent = true);
  element.addEventListener(type, note, true);
  move();
  element.removeEventListener(type, note, true);
  return wasSent;
}

/** A window without the focus moves it in silence, so then we send the events that widgets wait for. @param {AnyElement} element */
export function focusOn(element) {
  const previous = activeElement();
  if (previous === element) return;
  const wasAnnounced = causesEvent(element, "focus", () => element.focus({ preventScroll: true }));
  if (wasAnnounced || activeElement() !== element) return;
  if (previous && previous.localName !== "body") sendFocusEvents(previous, "blur", element);
  sendFocusEvents(element, "focus", previous);
}

/** @param {AnyElement} element */
export function blurFrom(element) {
  if (activeElement() !== element || element.localName === "body") return;
  if (!causesEvent(element, "blur", () => element.blur())) sendFocusEvents(element, "blur", null);
}

/**
 * Press and release a key. The browser does nothing by itself for such events: see `pressKey` for that.
 * @param {AnyElement} element @param {string} key a value of `KeyboardEvent.key` @param {KeyboardEventInit} [modifiers]
 * @param {() => void} [actOnKey] stands in for the key's default action, before the key is released
 * @returns {boolean} false if a handler prevented the key's default action
 */
export function sendKey(element, key, modifiers = {}, actOnKey = () => {}) {
  const view = windowOf(element) ?? window;
  const isCharacter = [...key].length === 1;
  const code = key === " " ? "Space" : /^\d$/.test(key) ? `Digit${key}` : isCharacter ? `Key${key.toUpperCase()}` : key;
  const keyCode = KEY_CODES[key] ?? key.toUpperCase().charCodeAt(0);
  const common = { key, code, keyCode, which: keyCode, view, bubbles: true, cancelable: true, composed: true };
  const send = (/** @type {string} */ type, details = {}) =>
    element.dispatchEvent(new view.KeyboardEvent(type, { ...common, ...modifiers, ...details }));
  let isAllowed = send("keydown");
  if (isAllowed && (isCharacter || key === "Enter")) {
    const charCode = isCharacter ? key.charCodeAt(0) : keyCode;
    isAllowed = send("keypress", { charCode, keyCode: charCode, which: charCode });
  }
  if (isAllowed) actOnKey();
  send("keyup");
  return isAllowed;
}
