// The parts of a page that the site has put out of reach, by its options or by `data-pagehand` marks.

import { closestAcross, containsAcross, matches } from "./tree.js";

/** The site's options: the part of the page that is in reach, and selectors for what is private or off. @typedef {{root?: AnyElement, private: string, off: string}} Scope */

const OWN_TAG_PREFIX = "pagehand-";

/** What is noticed between Python's calls may later be shown under any options, so it keeps to all of them. @type {Scope} */
export const strictestScope = { private: "", off: "" };
let currentScope = strictestScope;
const selectorsUsed = { private: new Set(), off: new Set() };

/** @param {string} privateSelector @param {string} off @returns {Scope} */
export function createScope(privateSelector, off) {
  selectorsUsed.private.add(privateSelector);
  selectorsUsed.off.add(off);
  strictestScope.private = [...selectorsUsed.private].filter(Boolean).join();
  strictestScope.off = [...selectorsUsed.off].filter(Boolean).join();
  return { private: privateSelector, off };
}

/** Run `work` with every check keeping to these options. @template T @param {Scope} scope @param {() => T} work */
export function within(scope, work) {
  const previous = currentScope;
  currentScope = scope;
  try {
    return work();
  } finally {
    currentScope = previous;
  }
}

export function scopeInForce() {
  return currentScope;
}

export function scopeRoot() {
  return currentScope.root ?? document.documentElement;
}

/** Any word in the attribute counts, in any case, since markup can only tighten. @param {AnyElement} element @param {string} word */
function hasMark(element, word) {
  return element.getAttribute("data-pagehand")?.toLowerCase().includes(word) === true;
}

/** Whether this is the outermost element of a piece of pagehand's own interface. @param {AnyElement} element */
export function isOurs(element) {
  return element.localName.startsWith(OWN_TAG_PREFIX);
}

/** Whether this very element begins a part that is neither read nor touched. @param {AnyElement} element */
export function beginsOff(element) {
  return isOurs(element) || hasMark(element, "off") || (currentScope.off !== "" && matches(element, currentScope.off));
}

/** Whether this very element begins a private region. @param {AnyElement} element */
export function beginsPrivate(element) {
  return hasMark(element, "private") || (currentScope.private !== "" && matches(element, currentScope.private));
}

/** @param {AnyElement} element */
export function beginsWithheld(element) {
  return beginsOff(element) || beginsPrivate(element);
}

/** @param {AnyElement} element */
export function isOff(element) {
  return closestAcross(element, beginsOff) !== null;
}

/** @param {AnyElement} element */
export function isInScope(element) {
  return element.isConnected && containsAcross(scopeRoot(), element) && !isOff(element);
}

/** Whether no text of the element may be used, not even to name another. @param {AnyElement} element */
export function isWithheld(element) {
  return closestAcross(element, beginsWithheld) !== null;
}

/** Whether anything inside the element is private or off. @param {AnyElement} element */
export function holdsWithheld(element) {
  const marks = ["[data-pagehand*=private i]", "[data-pagehand*=off i]", currentScope.private, currentScope.off];
  return element.querySelector(marks.filter(Boolean).join()) !== null;
}

/** @param {AnyElement} element */
export function isMarkedAsk(element) {
  return closestAcross(element, (ancestor) => hasMark(ancestor, "ask")) !== null;
}
