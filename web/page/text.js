// The text that a person sees. It has nothing of private regions, and no value of a native field.

import { CELL_ROLES, isEditingHost, roleOf } from "./roles.js";
import { beginsWithheld, isWithheld } from "./scope.js";
import { hasLegibleText, hidesItself } from "./sight.js";
import { childNodesOf, isElement } from "./tree.js";

/** A run of text, and the element that it is directly in. @typedef {{text: string, holder: AnyElement}} Words */
/** @typedef {(part: AnyElement) => unknown} Skips says which parts are left out */

export const TAGS_WITHOUT_TEXT = new Set("script style noscript template head datalist title desc".split(" "));
export const DEEPEST_TEXT = 100;
/** Icon fonts draw their pictures with characters of the private use area, which mean nothing as text. */
const BLANKS = /[\s\u200b\ue000-\uf8ff]+/g;

/** @param {string | null | undefined} text */
export function squeeze(text) {
  return text ? text.replace(BLANKS, " ").trim() : "";
}

/**
 * Visit what is seen inside an element, in order.
 * @param {AnyElement} parent
 * @param {object} visitor
 * @param {(text: string, holder: AnyElement, style: CSSStyleDeclaration, node: Text) => unknown} visitor.onText
 * @param {(part: AnyElement, display: string, depth: number) => unknown} [visitor.onEnter]
 * @param {(part: AnyElement, display: string) => unknown} [visitor.onLeave]
 * @param {Skips} [visitor.skips] @param {() => boolean} [visitor.isDone]
 * @param {boolean} [visitor.takesUnseen] whether text for screen readers counts
 */
export function walkText(parent, visitor, style = getComputedStyle(parent), depth = 0) {
  for (const node of depth < DEEPEST_TEXT ? childNodesOf(parent) : []) {
    if (visitor.isDone?.()) return;
    if (node.nodeType === Node.TEXT_NODE) {
      const isRead =
        !node.data.trim() || (style.visibility === "visible" && (visitor.takesUnseen || hasLegibleText(style)));
      if (isRead) visitor.onText(node.data, parent, style, node);
    } else if (isElement(node) && !holdsNoText(node) && !visitor.skips?.(node)) {
      const own = getComputedStyle(node);
      const { display } = own;
      if (display === "none" || (!visitor.takesUnseen && hidesItself(node, own))) continue;
      visitor.onEnter?.(node, display, depth);
      walkText(node, visitor, own, depth + 1);
      visitor.onLeave?.(node, display);
    }
  }
}

/** @param {AnyElement} part */
function holdsNoText(part) {
  const tag = part.localName;
  return TAGS_WITHOUT_TEXT.has(tag) || tag === "select" || tag === "textarea" || beginsWithheld(part);
}

/**
 * An element's text on one line, with a bar between a row's cells. Reading ends soon after `limit` characters.
 * @param {AnyElement} element @param {{skips?: Skips, limit?: number, takesUnseen?: boolean}} [options]
 */
export function textOf(element, { skips, limit = Infinity, takesUnseen } = {}) {
  if (isWithheld(element)) return "";
  let text = "";
  const gapAt = (/** @type {AnyElement} */ part, /** @type {string} */ display) =>
    (display === "inline" || display === "contents") && part.localName !== "br" ? "" : " ";
  walkText(element, {
    takesUnseen,
    skips: (part) => isEditingHost(part) || skips?.(part),
    isDone: () => text.length > limit,
    onText: (run) => (text += !run.trim() && text.endsWith(" ") ? "" : run.replace(BLANKS, " ")),
    onEnter: (part, display, depth) =>
      (text += depth === 0 && text.trim() && CELL_ROLES.has(roleOf(part)) ? " | " : gapAt(part, display)),
    onLeave: (part, display) => (text += gapAt(part, display)),
  });
  return squeeze(text).replace(/( \|)+$/, "");
}

/** @param {AnyElement} root @param {Skips} [skips] */
export function wordsIn(root, skips) {
  /** @type {Words[]} */
  const found = [];
  walkText(root, { skips, onText: (run, holder) => squeeze(run) && found.push({ text: squeeze(run), holder }) });
  return found;
}
