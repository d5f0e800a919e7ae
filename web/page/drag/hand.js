// The events of a drag. A browser turns a press on a `draggable` element into HTML drag and drop, and leaves any other
// to the page's pointer handlers. It does neither for events that a script made, so both are done here.

import { hoverOver, partUnderPointer, sendPointerEvent } from "../acting/events.js";
import { topmostAt } from "../acting/reach.js";
import { isWithheld } from "../scope.js";
import { ancestorsOf, closestAcross, containsAcross, parentOf, rootOf, windowOf } from "../tree.js";

/** The user's own pointer would steer the drag, or end it. */
const USERS_EVENTS = ["pointermove", "mousemove", "pointerup", "mouseup"];
/** Pages scroll by themselves while something is held this near to an edge, as a share of what is in view. */
const EDGE = 0.25;

/** One press of the button, until it is let go. */
class Hold {
  /** What HTML drag and drop carries, once it has begun. @type {DataTransfer | undefined} */
  #data;
  /** @type {AnyElement | null} */
  #source = null;
  /** @type {AnyElement | undefined} */
  #over;
  /** @type {AnyElement | undefined} */
  #capturer;
  #mayBeNative;
  #isAccepted = false;
  #ending = new AbortController();

  /** @param {AnyElement} grip */
  constructor(grip) {
    const { left, top, width, height } = grip.getBoundingClientRect();
    const part = (this.part = partUnderPointer(grip));
    this.view = windowOf(grip);
    this.start = this.place = { clientX: left + width / 2, clientY: top + height / 2 };
    this.#keepToOurPointer();
    hoverOver(part);
    this.sendsMouseEvents = this.#send(part, "pointerdown");
    this.#mayBeNative = !this.sendsMouseEvents || this.#send(part, "mousedown");
  }

  #keepToOurPointer() {
    const [{ signal }, hold, { prototype }] = [this.#ending, this, this.view.Element];
    const stop = (/** @type {Event} */ event) => event.isTrusted && event.stopImmediatePropagation();
    for (const type of USERS_EVENTS) this.view.addEventListener(type, stop, { capture: true, signal });
    // The browser lets an element capture only a real pointer.
    const { setPointerCapture } = prototype;
    prototype.setPointerCapture = /** @this {AnyElement} */ function () {
      hold.#capturer = this;
    };
    signal.onabort = () => (prototype.setPointerCapture = setPointerCapture);
  }

  /** @param {AnyElement} element @param {string} type @param {number} [buttons] */
  #send(element, type, buttons = 1) {
    return sendPointerEvent(element, type, { ...this.place, buttons, button: type === "pointermove" ? -1 : 0 });
  }

  /** @param {AnyElement} element @param {string} type @param {AnyElement} [relatedTarget] @returns {boolean} false if prevented */
  #sendDrag(element, type, relatedTarget) {
    const cancelable = type !== "dragleave" && type !== "dragend";
    const details = { ...this.place, bubbles: true, composed: true, cancelable, view: this.view, relatedTarget };
    return element.dispatchEvent(new this.view.DragEvent(type, { ...details, dataTransfer: this.#data }));
  }

  /** @returns {AnyElement} */
  get #hit() {
    const { document } = this.view;
    return topmostAt(document, this.place.clientX, this.place.clientY) ?? document.documentElement;
  }

  /** @param {number} clientX @param {number} clientY */
  moveTo(clientX, clientY) {
    if (this.#mayBeNative) this.#beginNatively();
    this.place = { clientX, clientY };
    const [hit, last] = [this.#capturer?.isConnected ? this.#capturer : this.#hit, this.#over];
    // Nothing is carried over a part of the page that is out of reach.
    if (isWithheld(hit)) return void (this.#isAccepted = false);
    this.#over = hit;
    if (this.#data && this.#source) {
      this.#sendDrag(this.#source, "drag");
      if (hit !== last) this.#sendDrag(hit, "dragenter", last);
      if (hit !== last && last) this.#sendDrag(last, "dragleave", hit);
      this.#data.dropEffect = /^(copy|link)/.test(this.#data.effectAllowed.replace(/.*Move/, "")) ? "copy" : "move";
      this.#isAccepted = !this.#sendDrag(hit, "dragover") && String(this.#data.dropEffect) !== "none";
    } else if (hit !== last) hoverOver(hit, { ...this.place, buttons: 1 });
    else for (const type of ["pointermove", "mousemove"]) this.#send(hit, type);
  }

  /** A script may make its item `draggable` only once it is pressed, so this is decided at the first move. */
  #beginNatively() {
    this.#mayBeNative = false;
    this.#source = closestAcross(this.part, "[draggable=true]") ?? closestAcross(this.part, (each) => each.draggable);
    if (!this.#source) return;
    // The browser ignores what a page sets these two to, on an object that a script made.
    const settable = (/** @type {string} */ value) => ({ value, writable: true });
    const effects = { effectAllowed: settable("uninitialized"), dropEffect: settable("none") };
    this.#data = Object.defineProperties(new this.view.DataTransfer(), effects);
    if (this.#sendDrag(this.#source, "dragstart")) this.#send(this.part, "pointercancel", 0);
    else this.#data = undefined;
  }

  /** @param {boolean} drops false calls the drag off, as far as the page lets a user do that */
  end(drops) {
    try {
      if (this.#data && this.#source) {
        const isDropped = drops && this.#isAccepted;
        if (this.#over) this.#sendDrag(this.#over, isDropped ? "drop" : "dragleave");
        if (!isDropped) this.#data.dropEffect = "none";
        return void this.#sendDrag(this.#source, "dragend");
      }
      if (!drops) this.moveTo(this.start.clientX, this.start.clientY);
      const over = this.#over?.isConnected ? this.#over : this.#hit;
      this.#send(over, drops ? "pointerup" : "pointercancel", 0);
      if (this.sendsMouseEvents) this.#send(over, "mouseup", 0);
    } finally {
      this.#ending.abort();
    }
  }
}

/** @type {Hold | undefined} */
let hold;

export const isDragging = () => hold !== undefined;

/** Gives how far the item's middle is from the pointer. @param {AnyElement} grip @param {AnyElement} item @returns {[number, number]} */
export function grab(grip, item) {
  hold?.end(false);
  const { left, top, width, height } = item.getBoundingClientRect();
  hold = new Hold(grip);
  return [left + width / 2 - hold.start.clientX, top + height / 2 - hold.start.clientY];
}

/** @param {number} across @param {number} down */
export function nudge(across, down) {
  hold?.moveTo(hold.place.clientX + across, hold.place.clientY + down);
}

/** Gives false, and stays where it is, if that spot is covered. @param {AnyElement} element @param {number} across @param {number} down */
export function carryTo(element, across, down) {
  const spot = () => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [left + width * across, top + height * down];
  };
  const page = element.ownerDocument;
  for (const box of ancestorsOf(element).filter((each) => each.ownerDocument === page)) {
    const isPage = box === page.scrollingElement;
    if (!isPage && !/auto|scroll/.test(getComputedStyle(box).overflow)) continue;
    const { left, top } = isPage ? { left: 0, top: 0 } : box.getBoundingClientRect();
    const [x, y] = spot();
    const toMiddle = (/** @type {number} */ at, /** @type {number} */ size) =>
      at < EDGE * size || at > (1 - EDGE) * size ? at - size / 2 : 0;
    const [byX, byY] = [toMiddle(x - left, box.clientWidth), toMiddle(y - top, box.clientHeight)];
    box.scrollBy({ left: byX, top: byY, behavior: "instant" });
  }
  const [x, y] = spot();
  const list = parentOf(element) ?? element;
  // What follows the pointer may be on top, so it is enough that the spot is not clipped away.
  const hits = /** @type {AnyElement[]} */ (rootOf(element).elementsFromPoint(x, y));
  if (!hold || hold.view !== windowOf(element) || !hits.some((hit) => containsAcross(list, hit))) return false;
  if (isWithheld(topmostAt(page, x, y) ?? element)) return false;
  hold.moveTo(x, y);
  return true;
}

/** @param {boolean} drops */
export function letGo(drops) {
  const ending = hold;
  hold = undefined;
  ending?.end(drops);
}
