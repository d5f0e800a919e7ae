// The text that a person sees. It has nothing of private regions, and no value of a native field.

import { jointBefore } from "./marks.js";
import { isLabelledSecret } from "../privacy.js";
import { CELL_ROLES, isEditingHost, roleOf } from "./roles.js";
import { beginsWithheld, isWithheld } from "../scope.js";
import { MASK, maskShapes } from "../secrets.js";
import { hidesItself, isLegible } from "../seeing/sight.js";
import { childNodesOf, isElement } from "../tree.js";

/** A run of text, and the element that it is directly in. @typedef {{text: string, holder: AnyElement}} Words */
/** @typedef {(part: AnyElement) => unknown} Skips says which parts are left out */

export const TAGS_WITHOUT_TEXT = new Set("script style noscript template head datalist title desc".split(" "));
export const DEEPEST_TEXT = 100;
/** Icon fonts draw their pictures with characters of the private use area, which mean nothing as text. */
const BLANKS = /[\s\u200b\ue000-\uf8ff]+/g;

/** These draw nothing, and a whole sentence can be hidden in them. One joiner or selector alone shapes a letter or an emoji. */
const UNSEEN =
  /[\u00ad\u202a-\u202e\u2060-\u2064\u206a-\u206f\u{e0000}-\u{e0fff}]|[\p{Join_Control}\p{Variation_Selector}]{3,}/gu;
const DRAWN_BACKWARDS = /\u202e([^\u202c\n]*)/g;

/** A text on one line, as it is drawn, and without any value that has a secret's shape. @param {string | null | undefined} text */
export function squeeze(text) {
  if (!text) return "";
  if (/[^\s -~]/.test(text))
    text = text.replace(DRAWN_BACKWARDS, (_, run) => [...run].reverse().join("")).replace(UNSEEN, "");
  return maskShapes(text.replace(BLANKS, " ").trim());
}

/** What a text node adds to the sentence that it is in. @param {Text} node @param {AnyElement} holder */
export function wordsOf(node, holder) {
  return isLabelledSecret(node, holder) ? ` ${MASK} ` : jointBefore(node) + node.data;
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
        !node.data.trim() ||
        (style.visibility === "visible" && (visitor.takesUnseen || isLegible(node, parent, style)));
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
    onText: (run, holder, _, node) =>
      (text += !run.trim() && text.endsWith(" ") ? "" : wordsOf(node, holder).replace(BLANKS, " ")),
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
