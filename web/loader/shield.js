// Keeps what the user does in pagehand's elements from acting on the page as well.
//
// A modal's library listens on the document: it takes the focus back when that leaves the modal, and closes on Escape
// or a press outside. Many listen while the event is still on its way down, so stopping it at our element is too late.
// While a dialog is open, events for our elements are therefore stopped at the window, and our own listeners
// get a copy that cannot leave our shadow roots. The browser still does what it would, such as typing the letter.

import { isOurs, noteFocusedDialogs, openDialogs } from "./dialogs.js";

const POINTER_EVENTS = ["pointerdown", "pointerup", "touchstart", "touchend"];
const MOUSE_EVENTS = ["mousedown", "mouseup", "click", "dblclick"];
const EVENTS = [
  ...POINTER_EVENTS,
  ...MOUSE_EVENTS,
  ...["keydown", "keypress", "keyup", "focus", "focusin", "blur", "focusout", "contextmenu", "wheel", "touchmove"],
];
// How soon, and how near, the second press of a double click or a double tap follows the first.
const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 24;

const globals = /** @type {any} */ (globalThis);
/**
 * The launcher's script has its own copy of this file, since it comes before Python. Both copies share what they know.
 * `spentGesture` is the click or key press whose remainder must do nothing.
 * @type {{shielded: WeakSet<EventTarget>, spentGesture?: {timeStamp: number, x?: number, y?: number, detail?: number}}}
 */
const state = (globals[Symbol.for("pagehand.shield/1")] ??= { shielded: new WeakSet() });
const { shielded } = state;

/** Shields an element that has an open shadow root. Call it again if that moves to another document. @param {Element} host */
export function shield(host) {
  shielded.add(host);
  const page = host.ownerDocument;
  // Adding a listener that is already there does nothing.
  for (const type of EVENTS) page.defaultView?.addEventListener(type, intercept, true);
  page.documentElement.addEventListener("focusout", hideFocusLeavingForUs);
  noteFocusedDialogs(page);
}

/**
 * Call this when a click or a key has answered a question. The second half of a double click, and the repeats of a
 * held key, would otherwise land on whatever has taken the question's place.
 * @param {Event & {x?: number, y?: number, detail?: number}} event
 */
export function spendGesture({ timeStamp, x, y, detail }) {
  state.spentGesture = { timeStamp, x, y, detail };
}

/** @param {any} event */
function intercept(event) {
  if (state.spentGesture && event.isTrusted && continuesSpentGesture(event)) {
    event.stopImmediatePropagation();
    // Without its pointer events, a press that turns out to be a new one is still an ordinary click.
    if (!POINTER_EVENTS.includes(event.type)) event.preventDefault();
    return;
  }
  if (event.type === "focusin") noteFocusedDialogs(event.currentTarget.document);
  const path = event.composedPath();
  const host = path.find((/** @type {EventTarget} */ node) => shielded.has(node));
  // What a site has put in one of our slots is its own, and its framework needs the real event.
  if (!host || !isInShadow(path[0])) return;
  if (!path.some(isOurModal) && !hasDialogApartFrom(path, host.ownerDocument)) return;
  event.stopImmediatePropagation();
  deliverCopies(event, path);
}

/** @param {any} event */
function continuesSpentGesture(event) {
  const { timeStamp = 0, x = NaN, y = NaN, detail: clicks } = state.spentGesture ?? {};
  if (POINTER_EVENTS.includes(event.type)) {
    const { clientX, clientY } = event.changedTouches?.[0] ?? event;
    const isNear = Math.hypot(clientX - x, clientY - y) < DOUBLE_CLICK_PIXELS;
    return isNear && event.timeStamp - timeStamp < DOUBLE_CLICK_MS;
  }
  if (clicks ? MOUSE_EVENTS.includes(event.type) && event.detail > 1 : event.repeat || event.type === "keyup")
    return true;
  if (event.type === "keydown" || event.type === "mousedown") state.spentGesture = undefined;
  return false;
}

/** The event belongs to the page's field, so the page's framework sees it, but a trap on the document does not. @param {FocusEvent} event */
function hideFocusLeavingForUs(event) {
  const arriving = /** @type {Element | null} */ (event.relatedTarget);
  if (arriving && shielded.has(arriving) && hasDialogApartFrom([], arriving.ownerDocument)) event.stopPropagation();
}

/** @param {any} node */
const isOurModal = (node) => node.localName === "dialog" && isOurs(node);

/** @param {any} node */
const isInShadow = (node) => node.getRootNode?.().nodeType === Node.DOCUMENT_FRAGMENT_NODE;

/**
 * A site may put the panel in a dialog of its own, which should then work as usual. Our floating elements also move
 * into a native modal, but only so as not to be inert.
 * @param {any[]} path @param {Document} page
 */
function hasDialogApartFrom(path, page) {
  const floats = path.some((node) => node.popover === "manual" && shielded.has(node.getRootNode().host));
  return openDialogs(page).some((dialog) => floats || !path.includes(dialog));
}

/** One copy for each of the nested shadow roots that the event would have passed through. @param {any} event @param {any[]} path */
function deliverCopies(event, path) {
  for (let target; (target = path.find(isInShadow)); path = path.slice(path.indexOf(target.getRootNode()) + 1)) {
    // A plain Event activates nothing. The real one does that, unless a listener cancels the copy.
    const copy = /** @type {any} */ (new Event(event.type, { bubbles: event.bubbles, cancelable: event.cancelable }));
    let stopped = false;
    copy.stopPropagation = () => ((stopped = true), Event.prototype.stopPropagation.call(copy));
    for (const key in event) if (!(key in copy) && typeof event[key] !== "function") copy[key] = event[key];
    if (!target.dispatchEvent(copy)) event.preventDefault();
    if (stopped || !event.bubbles) return;
  }
}
