// Keeps what the user does in pagehand's elements from acting on the page as well.
//
// A page listens on the document for its shortcuts. So does a modal's library: it takes the focus back when that leaves
// the modal, and closes on Escape or a press outside. Many listen while the event is still on its way down, so stopping
// it at our element is too late. Such events are therefore stopped at the window, and our own listeners get a copy that
// cannot leave our shadow roots. The browser still does what it would, such as typing the letter.
//
// Typing is always kept from the page. The pointer and the focus are while it has a dialog open, or `guard.js` says so.

import { isOurs, noteFocusedDialogs, openDialogs } from "./dialogs.js";

export const POINTER_EVENTS = ["pointerdown", "pointerup", "touchstart", "touchend"];
export const MOUSE_EVENTS = ["mousedown", "mouseup", "click", "dblclick"];
const TYPING_EVENTS = [
  ...["keydown", "keypress", "keyup", "beforeinput", "textInput", "input", "paste"],
  ...["compositionstart", "compositionupdate", "compositionend"],
];
const EVENTS = [
  ...POINTER_EVENTS,
  ...MOUSE_EVENTS,
  ...TYPING_EVENTS,
  ...["focus", "focusin", "blur", "focusout", "contextmenu", "wheel", "touchmove"],
];

const globals = /** @type {any} */ (globalThis);
/**
 * The launcher's script has its own copy of this file, since it comes before Python. Both copies share what they know.
 * `guard` arrives with Python. It sees each event first, and gives true if it has dealt with it.
 * @type {{shielded: WeakSet<EventTarget>, guard?: (event: any) => unknown, isGuarding?: boolean}}
 */
export const shieldState = (globals[Symbol.for("pagehand.shield/2")] ??= { shielded: new WeakSet() });
const { shielded } = shieldState;

/** Shields an element that has an open shadow root. Call it again if that moves to another document. @param {Element} host */
export function shield(host) {
  shielded.add(host);
  const page = host.ownerDocument;
  interceptIn(page.defaultView);
  page.documentElement.addEventListener("focusout", hideFocusLeavingForUs);
  noteFocusedDialogs(page);
}

/** Adding a listener that is already there does nothing. @param {Window | null} view */
export function interceptIn(view) {
  for (const type of EVENTS) view?.addEventListener(type, intercept, true);
}

/** @param {any} event */
function intercept(event) {
  if (shieldState.guard?.(event)) return;
  const page = event.currentTarget.document;
  if (event.type === "focusin") noteFocusedDialogs(page);
  const path = event.composedPath();
  // What a site has put in one of our slots is its own, and its framework needs the real event.
  if (!isInOurShadow(path[0])) return;
  const isInOurModal = path.some((/** @type {any} */ node) => node.localName === "dialog" && isOurs(node));
  if (!isInOurModal && !hasDialogApartFrom(path, page)) {
    // A site may put the panel in a dialog of its own, which then needs these two keys.
    if (event.key === "Tab" || (event.key === "Escape" && openDialogs(page).length)) return;
    if (!shieldState.isGuarding && !TYPING_EVENTS.includes(event.type)) return;
  }
  event.stopImmediatePropagation();
  deliverCopies(event, path);
  // The browser itself would close the page's dialog or popover.
  if (event.key === "Escape" && !isInOurModal) event.preventDefault();
}

/** The event belongs to the page's field, so the page's framework sees it, but a trap on the document does not. @param {FocusEvent} event */
function hideFocusLeavingForUs(event) {
  const arriving = /** @type {Element | null} */ (event.relatedTarget);
  if (arriving && shielded.has(arriving) && hasDialogApartFrom([], arriving.ownerDocument)) event.stopPropagation();
}

/** @param {any} node */
const isInOurShadow = (node) => shielded.has(node.getRootNode?.().host);

/**
 * A site may put the panel in a dialog of its own, which should then work as usual. Our floating elements also move
 * into a native modal, but only so as not to be inert.
 * @param {any[]} path @param {Document} page
 */
function hasDialogApartFrom(path, page) {
  const floats = path.some((node) => node.popover === "manual" && isInOurShadow(node));
  return openDialogs(page).some((dialog) => floats || !path.includes(dialog));
}

/** One copy for each of our nested shadow roots that the event would have passed through. @param {any} event @param {any[]} path */
function deliverCopies(event, path) {
  let { bubbles } = event;
  for (let target; (target = path.find(isInOurShadow));) {
    // The root is looked up first, since a listener may take the target out of it.
    path = path.slice(path.indexOf(target.getRootNode()) + 1);
    // A plain Event activates nothing. The real one does that, unless a listener cancels the copy.
    const copy = /** @type {any} */ (new Event(event.type, { bubbles, cancelable: event.cancelable }));
    // An event that is stopped on its way up has still passed the outer roots on its way down.
    copy.stopPropagation = () => ((bubbles = false), Event.prototype.stopPropagation.call(copy));
    for (const key in event) if (!(key in copy) && typeof event[key] !== "function") copy[key] = event[key];
    if (event.defaultPrevented) copy.preventDefault();
    if (!target.dispatchEvent(copy)) event.preventDefault();
  }
}
