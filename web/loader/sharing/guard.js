// The part of the shield that is needed only once Python runs: answering a question must disturb nothing on the page.
//
// While a turn is under way or a question of ours is open, the page hears of no press on our elements, and is not told
// that the focus has left for them. So its menu, pop-up or cell editor is still open when the approved step runs.

import { focusedElement, isOurs } from "./dialogs.js";
import { guardFocus } from "./focus.js";
import { MOUSE_EVENTS, POINTER_EVENTS, shieldState } from "./shield.js";

// How soon, and how near, the second press of a double click or a double tap follows the first.
const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 24;
const CLOSING_EVENTS = ["beforetoggle", "toggle", "cancel"];

const guards = new Set();
/** @type {Set<(event: KeyboardEvent) => void>} */
const escapeListeners = new Set();
/** The click or key press whose remainder must do nothing. @type {{timeStamp: number, x?: number, y?: number, detail?: number} | undefined} */
let spentGesture;
/** Those of the press that is under way on one of our elements. @type {ReturnType<typeof keepPopovers> | undefined} */
let popovers;
/** Each copy of the shield shows us the same event. @type {WeakSet<Event>} */
const seen = new WeakSet();

shieldState.guard = (event) => {
  if (seen.has(event)) return false;
  seen.add(event);
  if (event.isTrusted) {
    if (spentGesture && continuesSpentGesture(event)) {
      event.stopImmediatePropagation();
      // Without its pointer events, a press that turns out to be a new one is still an ordinary click.
      if (!POINTER_EVENTS.includes(event.type)) event.preventDefault();
      return true;
    }
    if (event.type === "keydown" && event.key === "Escape")
      for (const listener of [...escapeListeners]) listener(event);
    followPress(event);
  }
  if (!event.cancelBubble) guardFocus(event);
  return event.cancelBubble;
};

/** Guard the page until the function that this gives is called. */
export function guardPage() {
  const end = () => void (guards.delete(end), (shieldState.isGuarding = guards.size > 0));
  guards.add(end);
  shieldState.isGuarding = true;
  return end;
}

/** The same for a modal of ours, which makes the browser close the page's popovers. They come back after it. */
export function guardPageUnderModal() {
  const [end, kept] = [guardPage(), keepPopovers()];
  return () => (kept.reopen(true), kept.end(), end());
}

/** Hear the user's Escape before anyone else, wherever the focus is. Gives the function that stops this. @param {(event: KeyboardEvent) => void} listener */
export function onEscape(listener) {
  escapeListeners.add(listener);
  return () => void escapeListeners.delete(listener);
}

/**
 * Call this when a click or a key has answered a question. The second half of a double click, and the repeats of a
 * held key, would otherwise land on whatever has taken the question's place.
 * @param {Event & {x?: number, y?: number, detail?: number}} event
 */
export function spendGesture({ timeStamp, x, y, detail }) {
  spentGesture = { timeStamp, x, y, detail };
}

/** @param {any} event */
function continuesSpentGesture(event) {
  const { timeStamp = 0, x = NaN, y = NaN, detail: clicks } = spentGesture ?? {};
  if (POINTER_EVENTS.includes(event.type)) {
    const { clientX, clientY } = event.changedTouches?.[0] ?? event;
    const isNear = Math.hypot(clientX - x, clientY - y) < DOUBLE_CLICK_PIXELS;
    return isNear && event.timeStamp - timeStamp < DOUBLE_CLICK_MS;
  }
  if (clicks ? MOUSE_EVENTS.includes(event.type) && event.detail > 1 : event.repeat || event.type === "keyup")
    return true;
  if (event.type === "keydown" || event.type === "mousedown") spentGesture = undefined;
  return false;
}

/** The browser closes a popover at any press outside it, and no listener can prevent that. @param {any} event */
function followPress({ type, target }) {
  if (type === "pointerup" || type === "click") popovers?.reopen();
  if (type !== "pointerdown" && type !== "click" && type !== "keydown") return;
  popovers?.end();
  const isGuarded = type === "pointerdown" && shieldState.isGuarding && target.localName && isOurs(target);
  popovers = isGuarded ? keepPopovers() : undefined;
}

/** Note the page's open popovers. Until `end`, the page does not hear that they close or open. */
function keepPopovers() {
  const closedByAPress = ":popover-open:not([popover=manual]), dialog[open][closedby=any]";
  const open = /** @type {any[]} */ ([...document.querySelectorAll(closedByAPress)]);
  const focused = /** @type {HTMLElement | null} */ (focusedElement(document));
  const hide = (/** @type {any} */ event) => {
    if (!open.includes(event.target)) return;
    event.stopImmediatePropagation();
    if (event.type === "cancel") event.preventDefault();
  };
  for (const type of CLOSING_EVENTS) addEventListener(type, hide, true);
  return {
    reopen(isFocusKept = false) {
      for (const popover of open.filter((each) => each.isConnected && each.matches("[popover]:not(:popover-open)"))) {
        // A popover is placed beside the button that opened it.
        const source = document.querySelector(`[popovertarget="${CSS.escape(popover.id)}"]`) ?? undefined;
        popover.showPopover({ source });
        if (isFocusKept && popover.contains(focused)) focused?.focus({ preventScroll: true });
      }
    },
    // The browser sends `toggle` in a later task.
    end: () => void setTimeout(() => CLOSING_EVENTS.forEach((type) => removeEventListener(type, hide, true))),
  };
}
