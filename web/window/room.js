// Makes room for the dock in the parts of a page that its margin does not move.
//
// Those are placed by the browser's window: a fixed header, a dialog, a drawer, or an app that is `100vw` wide. Each is
// narrowed or moved by an animation of no length, which leaves its attributes alone and ends without a trace.

import { isOurs } from "../loader/sharing/dialogs.js";

const OUTERMOST = "body, body > *, body > * > *, body > * > * > *";
const WATCHED = { subtree: true, childList: true, attributeFilter: ["class", "style", "open", "hidden"] };
/** After these a box may be somewhere else, with no change to the document. */
const MOVING_EVENTS = ["transitionend", "animationend", "toggle"];
const GAP = 16;
/** A page that changes all the time is measured no more often than this. */
const PAUSE_MS = 100;

export class Room {
  /** @type {{side: string, width: number, windowWidth: number} | undefined} */
  #dock;
  /** @type {Set<Element>} */
  #fixed = new Set();
  /** @type {Map<Element, Animation[]>} */
  #changes = new Map();
  /** These are not measured afresh each time, since widening a box would lose the scroll positions in it. @type {WeakSet<Element>} */
  #narrowed = new WeakSet();
  /** The parts of the page that have changed, and whether what is inside them may have too. @type {Map<Element, boolean>} */
  #unread = new Map();
  #sheet = new CSSStyleSheet();
  #overflowRule = "";
  #observer = new MutationObserver((records) => this.#note(records));
  #isDue = false;
  #fittedAt = -Infinity;

  /** @param {string | null} side null if there is no dock @param {number} width */
  make(side, width) {
    const dock = side ? { side, width, windowWidth: innerWidth } : undefined;
    if (JSON.stringify(dock) === JSON.stringify(this.#dock)) return;
    if (!this.#dock) this.#begin();
    this.#dock = dock;
    for (const box of this.#changes.keys()) this.#restore(box);
    if (dock) this.#fit(dock);
    else this.#end();
  }

  #begin() {
    document.adoptedStyleSheets.push(this.#sheet);
    this.#unread.set(document.documentElement, true);
    this.#observer.observe(document, WATCHED);
    for (const type of MOVING_EVENTS) addEventListener(type, this.#fitSoon, true);
  }

  #end() {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== this.#sheet);
    this.#observer.disconnect();
    for (const type of MOVING_EVENTS) removeEventListener(type, this.#fitSoon, true);
    this.#fixed.clear();
    this.#unread.clear();
  }

  /** @param {MutationRecord[]} records */
  #note(records) {
    for (const { target, addedNodes, attributeName } of records) {
      for (const node of addedNodes) if (node instanceof Element) this.#unread.set(node, true);
      if (!attributeName || !(target instanceof Element)) continue;
      // A page often fixes its header by a class on the body, and a component draws its dialog in a shadow root.
      const isDeep = Boolean(target.shadowRoot) || (target === document.body && attributeName === "class");
      this.#unread.set(target, isDeep || Boolean(this.#unread.get(target)));
    }
    this.#fitSoon();
  }

  #fitSoon = () => {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame((now) => {
      this.#isDue = false;
      if (now - this.#fittedAt < PAUSE_MS) return this.#fitSoon();
      this.#fittedAt = now;
      if (this.#dock) this.#fit(this.#dock);
    });
  };

  /** @param {{side: string, width: number}} dock */
  #fit({ side, width }) {
    for (const [part, isDeep] of this.#unread) {
      if (part.isConnected && !isOurs(part)) this.#findFixed(part, isDeep);
    }
    for (const box of this.#changes.keys()) {
      if (!box.isConnected || !this.#narrowed.has(box) || (this.#fixed.has(box) && this.#unread.has(box)))
        this.#restore(box);
    }
    this.#unread.clear();
    const { clientWidth } = document.documentElement;
    for (const box of this.#fixed) {
      if (!box.isConnected || getComputedStyle(box).position !== "fixed") {
        this.#fixed.delete(box);
        this.#restore(box);
      } else if (!this.#changes.has(box)) this.#moveFixed(box, side, width);
    }
    for (const box of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(OUTERMOST))) {
      const isAsWideAsWindow = box.offsetWidth >= clientWidth - 1 && box.offsetWidth <= innerWidth + 1;
      if (isAsWideAsWindow && !this.#fixed.has(box) && !this.#changes.has(box) && !isOurs(box)) {
        this.#narrow(box, box.offsetWidth - (clientWidth - width));
        if (side === "left" && box.getBoundingClientRect().left + scrollX < width) this.#push(box, side, width, 0);
      }
    }
    this.#letOverflowPass(side, width);
  }

  /** @param {Element} part @param {boolean} isDeep */
  #findFixed(part, isDeep) {
    if (part.localName.startsWith("pagehand-")) return;
    if (getComputedStyle(part).position === "fixed") this.#fixed.add(part);
    if (!isDeep) return;
    for (const parent of [part.shadowRoot, part]) {
      for (let child = parent?.firstElementChild; child; child = child.nextElementSibling) this.#findFixed(child, true);
    }
  }

  /** @param {Element} box @param {string} side @param {number} dockWidth */
  #moveFixed(box, side, dockWidth) {
    const { clientWidth } = document.documentElement;
    /** Its width, and how far it is from the dock's edge of the window and from the other. */
    const measure = () => {
      const { left, right, width } = box.getBoundingClientRect();
      return side === "left" ? [width, left, clientWidth - right] : [width, clientWidth - right, left];
    };
    let [width, near, far] = measure();
    // A closed drawer waits beyond the window's edge.
    if (!width || near >= dockWidth || near + width <= 1) return;
    if (width > clientWidth / 2 && near <= 1 && far < clientWidth - dockWidth) {
      // Its own margins may be what centres it, so they are set before its width changes.
      const narrower = parseFloat(getComputedStyle(box).width) - (dockWidth - near);
      this.#push(box, side, dockWidth, 0);
      this.#change(box, { maxWidth: `${narrower}px` });
      return void this.#narrowed.add(box);
    }
    const excess = width - (clientWidth - dockWidth - 2 * GAP);
    if (excess > 0) {
      this.#narrow(box, excess);
      [width, near, far] = measure();
    }
    const isCentred = Math.abs(near - far) <= innerWidth - clientWidth + 2;
    const distance = isCentred ? dockWidth / 2 : Math.min(dockWidth - near + Math.min(Math.max(near, 0), GAP), far);
    if (distance > 0) this.#push(box, side, distance, -distance);
  }

  /** @param {Element} box @param {number} by */
  #narrow(box, by) {
    this.#change(box, { maxWidth: `${parseFloat(getComputedStyle(box).width) - by}px` });
    this.#narrowed.add(box);
  }

  /** Add to its margins. A transform would also move it, but would trap the fixed boxes inside it. @param {Element} box @param {string} side @param {number} near @param {number} far */
  #push(box, side, near, far) {
    const { marginLeft, marginRight } = getComputedStyle(box);
    const [left, right] = side === "left" ? [near, far] : [far, near];
    this.#change(box, {
      marginLeft: `${parseFloat(marginLeft) + left}px`,
      marginRight: `${parseFloat(marginRight) + right}px`,
    });
  }

  /** @param {Element} box @param {Keyframe} styles */
  #change(box, styles) {
    this.#changes.set(box, [...(this.#changes.get(box) ?? []), box.animate([styles, styles], { fill: "forwards" })]);
  }

  /** @param {Element} box */
  #restore(box) {
    for (const animation of this.#changes.get(box) ?? []) animation.cancel();
    this.#changes.delete(box);
    this.#narrowed.delete(box);
  }

  /** A page scrolls only until its widest part meets the window's edge, which is under the dock. This lets it go on. @param {string} side @param {number} dockWidth */
  #letOverflowPass(side, dockWidth) {
    const { body, documentElement: root } = document;
    if (!body) return;
    const { direction, overflowX, marginInlineStart } = getComputedStyle(body);
    const bodyScrolls = overflowX !== "visible" && getComputedStyle(root).overflowX !== "visible";
    const extent = parseFloat(marginInlineStart) + (bodyScrolls ? body.offsetWidth : body.scrollWidth);
    const [start, end] = direction === "rtl" ? ["right", "left"] : ["left", "right"];
    const rule =
      side === end && extent > root.clientWidth - dockWidth + 1
        ? `@media screen{:root::after{content:"";position:absolute;top:0;${start}:0;width:${extent + dockWidth}px;height:1px}}`
        : "";
    if (rule !== this.#overflowRule) this.#sheet.replaceSync((this.#overflowRule = rule));
  }
}
