// A document has one focus, and both the user and a step need it. The user's keys stay theirs all the same.
//
// A step borrows the focus. Any key that the browser then brings to the page is stopped, and carried to the user's own
// place. When the step ends the focus goes back there in silence: the page goes on believing that its element has the
// focus, and so leaves its menu or cell editor open. That element is "parked" until the next step or the user returns.

import { isOurs, isShown } from "./dialogs.js";
import { interceptIn, shieldState } from "./shield.js";
import { taps } from "../taps.js";

/** After this long without a key, the user is no longer in the middle of typing. */
const TYPING_PAUSE_MS = 1500;
/** What a key does in a text field: the arguments of `execCommand`, or of `Selection.modify`. @type {Record<string, string>} */
const EDITS = { Backspace: "delete", Delete: "forwardDelete", Enter: "insertLineBreak" };
/** @type {Record<string, [string, string]>} */
const CARET_MOVES = {
  ...{ ArrowLeft: ["left", "character"], ArrowRight: ["right", "character"] },
  ...{ ArrowUp: ["backward", "line"], ArrowDown: ["forward", "line"] },
  ...{ Home: ["backward", "lineboundary"], End: ["forward", "lineboundary"] },
};

/** Where the user left the focus: in one of our elements, or in a field of the page that they type in. @type {any} */
let place;
/** @type {{element: any, range?: Range} | undefined} */
let parked;
const loans = new Set();
let [typedAt, actedOnPageAt] = [-Infinity, -Infinity];
/** Whether the focus could not go back, as under a native modal. */
let isStranded = false;
let isMovingInSilence = false;
let isStepSending = false;
/** Whether the user's own press or Tab key is moving the focus just now. */
let isUsersMove = false;

/** Lend the focus to a step, until the function that this gives is called. */
export function borrowFocus() {
  interceptInFrames(window);
  if (!isHeld()) {
    const focused = deepFocus();
    place = isInPanel(focused) || (focused === place && isTyping()) ? focused : undefined;
  }
  const end = () => void (loans.delete(end) && giveBack());
  loans.add(end);
  return end;
}

/** Do a step's work with the focus where the page believes it to be. @template T @param {() => T} [work] */
export function withPageFocus(work) {
  [isStepSending, isUsersMove] = [true, false];
  unpark();
  try {
    return work?.();
  } finally {
    isStepSending = false;
  }
}

/** Sees each event at the window. It stops those that the page must not hear of. @param {any} event */
export function guardFocus(event) {
  const [{ type }, [target]] = [event, event.composedPath()];
  const isAboutFocus = /^(focus|blur)/.test(type);
  if (isAboutFocus && isMovingInSilence) return event.stopImmediatePropagation();
  // The focus may have gone into a frame that is new.
  if (type === "blur" && !target.localName && isHeld()) interceptInFrames(window);
  if (!event.isTrusted || !target.localName) return;
  if (isAboutFocus) return followFocus(event, target);
  if (type === "mousedown" || (type === "keydown" && event.key === "Tab")) {
    isUsersMove = true;
    setTimeout(() => (isUsersMove = false));
  } else if (type === "mouseup" || type === "keyup") isUsersMove = false;
  if (type === "mousedown" && !isOurs(target)) {
    place = undefined;
    unpark(); // The press now takes the focus from that element, with all the events that the page expects.
  }
  const isKey = /^(key|beforeinput|paste)/.test(type) && !isStepSending;
  const isStray = isKey && isHeld() && target !== place && !isOurs(target);
  // The gate on writes has seen the key arrive in the page, and would take what the step sends next for the user's doing.
  if (isStray && isOurs(place)) taps.userAt = actedOnPageAt;
  actedOnPageAt = taps.userAt;
  if (!isKey) return;
  if (isStray) carryToPlace(event);
  else if (type === "keydown" && takesText(target) && (isInPanel(target) || !isOurs(target)))
    [place, isStranded] = [target, false];
  // These keys end what was being typed.
  if (type === "keydown") typedAt = /^(Enter|Tab|Escape)$/.test(event.key) ? -Infinity : performance.now();
}

/** Whether keys belong to the user's place, wherever the focus is. A page may move it long after a step has ended. */
function isHeld() {
  if (!place?.isConnected || !isShown(place)) return false;
  return loans.size > 0 || (isTyping() && (isStranded || (Boolean(shieldState.isGuarding) && isOurs(place))));
}

const isTyping = () => performance.now() - typedAt < TYPING_PAUSE_MS;

/** @param {any} element */
const takesText = (element) => element.isContentEditable || element.matches(":is(input, textarea):read-write");

/** A modal of ours gives the focus back by itself. @param {any} element */
const isInPanel = (element) => Boolean(element) && isOurs(element) && !element.closest("dialog")?.getRootNode().host;

/** @param {FocusEvent} event @param {any} target */
function followFocus(event, target) {
  const [{ type }, other] = [event, /** @type {any} */ (event.relatedTarget)];
  if (isUsersMove && type === "focus") place = undefined;
  if (isOurs(target)) {
    // A move between two of our controls never reaches the window, so the place is also noted as the focus leaves.
    if (isInPanel(target)) place = isUsersMove && type !== "focus" && type !== "focusin" ? undefined : target;
  } else if (type === "blur" || type === "focusout") {
    if (!other || !isOurs(other) || !(shieldState.isGuarding || loans.size)) return;
    park(target);
    event.stopImmediatePropagation();
  } else if (parked?.element === target) {
    event.stopImmediatePropagation();
    if (type === "focusin") parked = undefined;
  } else {
    const left = parked?.element;
    parked = undefined;
    left?.dispatchEvent(new FocusEvent("blur", { composed: true, relatedTarget: target }));
    left?.dispatchEvent(new FocusEvent("focusout", { bubbles: true, composed: true, relatedTarget: target }));
    if (type === "focusin" && !loans.size && isHeld()) setTimeout(() => isHeld() && giveBack());
  }
}

function giveBack() {
  const focused = deepFocus();
  // Only the user can have put the focus in a frame of another origin.
  if (loans.size || !place?.isConnected || !isShown(place) || focused?.localName === "iframe") return;
  if (!isOurs(place)) place.focus({ preventScroll: true });
  else if (!focused || !isOurs(focused)) moveToPlace();
  isStranded = deepFocus() !== place && !isOurs(deepFocus());
}

/** Gives whether the focus got there. */
function moveToPlace() {
  const focused = deepFocus();
  if (focused && focused !== place && (focused.localName !== "body" || focused.isContentEditable)) park(focused);
  inSilence(() => place.focus({ preventScroll: true }));
  if (deepFocus() === place) return true;
  parked = undefined;
  return false;
}

/** An editor's caret is the document's selection, which a text field takes over. @param {any} element */
function park(element) {
  const selection = element.isContentEditable && element.ownerDocument.getSelection();
  parked = { element, range: selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined };
}

function unpark() {
  if (!parked) return;
  const { element, range } = parked;
  parked = undefined;
  const focused = deepFocus();
  if (loans.size && isInPanel(focused)) place = focused;
  inSilence(() => element.focus({ preventScroll: true }));
  if (!range || deepFocus() !== element) return;
  element.ownerDocument.getSelection().removeAllRanges();
  element.ownerDocument.getSelection().addRange(range);
}

/** @param {() => void} move */
function inSilence(move) {
  isMovingInSilence = true;
  move();
  isMovingInSilence = false;
}

/** The browser would act on the page's element even if the focus moved now, so the key's work is done here. @param {any} event */
function carryToPlace(event) {
  const { type, key } = event;
  event.stopImmediatePropagation();
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  // Only the browser can run a shortcut or compose a character, so the user has the focus until the step needs it.
  if (type === "keydown" && (isShortcut || event.keyCode === 229 || key === "Dead" || key === "Tab"))
    return void moveToPlace();
  event.preventDefault();
  if (type === "keyup" || (type === "keydown" && !place.dispatchEvent(new KeyboardEvent(type, event)))) return;
  const text = event.clipboardData?.getData("text/plain") ?? event.data ?? ([...(key ?? "")].length === 1 ? key : "");
  if (!takesText(place)) {
    if (type === "keydown" && !event.repeat && (key === " " || key === "Enter")) place.click();
  } else if (text && typeof place.selectionStart === "number") {
    // This needs no focus, so it disturbs no step, and works under a native modal.
    place.setRangeText(text, place.selectionStart, place.selectionEnd, "end");
    place.dispatchEvent(new InputEvent("input", { bubbles: true, inputType: "insertText", data: text }));
  } else if ((text || key in EDITS || key in CARET_MOVES) && moveToPlace()) {
    const page = place.ownerDocument;
    if (key in CARET_MOVES) page.getSelection().modify(event.shiftKey ? "extend" : "move", ...CARET_MOVES[key]);
    else page.execCommand(text ? "insertText" : EDITS[key], false, text);
    unpark();
  }
  if (!loans.size) giveBack();
}

/** The element that has the focus, through shadow roots and frames of this origin. @returns {any} */
function deepFocus() {
  let focused = /** @type {any} */ (document.activeElement);
  for (let inner; (inner = (focused?.shadowRoot ?? focused?.contentDocument)?.activeElement);) focused = inner;
  return focused;
}

/** @param {Window} view */
function interceptInFrames(view) {
  interceptIn(view);
  for (const frame of view.document.querySelectorAll("iframe")) {
    if (frame.contentDocument?.defaultView) interceptInFrames(frame.contentDocument.defaultView);
  }
}
