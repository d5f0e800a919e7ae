// Names and descriptions, by the steps of the Accessible Name and Description Computation, with two departures.
// Private regions contribute no text, even when they are referred to. And a field inside a label does not contribute
// its value: that may be a secret, and a name has to stay the same while its form is filled in.

import { isEditingHost, roleOf } from "./roles.js";
import { beginsPrivate, beginsWithheld, isWithheld } from "../scope.js";
import { DEEPEST_TEXT, squeeze, TAGS_WITHOUT_TEXT, wordsOf } from "./text.js";
import { all, byIds, childNodesOf, isElement, isRendered, one, rootOf } from "../tree.js";

/** How one name is being put together. @typedef {{named: AnyElement, isReferenced: boolean, takesHidden: boolean}} Naming */

const NAMED_BY_CONTENT = /^(button|link|heading|tab|option|treeitem|checkbox|radio|switch|menuitem.*|tooltip)$/;
const HOLDS_A_VALUE = /^(textbox|searchbox|combobox|listbox|slider|spinbutton)$/;

/** @param {AnyElement} element @param {string} [role] */
export function nameOf(element, role = roleOf(element)) {
  const naming = { named: element, isReferenced: false, takesHidden: false };
  return (
    statedName(element, naming, 0) ||
    (NAMED_BY_CONTENT.test(role) && !beginsPrivate(element) && squeeze(contentName(element, naming, 0))) ||
    squeeze(element.getAttribute("title")) ||
    squeeze(element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder"))
  );
}

/** The text of the elements that label or describe `named`. @param {AnyElement[]} sources @param {AnyElement} named @returns {string} */
export function nameFrom(sources, named) {
  const texts = sources.map((source) => {
    if (isWithheld(source)) return "";
    const naming = { named, isReferenced: true, takesHidden: !isRendered(source) };
    const stated = statedName(source, naming, 0);
    return stated || (holdsValue(source) ? "" : contentName(source, naming, 0));
  });
  return squeeze(texts.join(" "));
}

/** The name that attributes or labelling elements give. @param {AnyElement} element @param {Naming} naming @param {number} depth @returns {string} */
function statedName(element, naming, depth) {
  if (!naming.isReferenced && element.hasAttribute("aria-labelledby")) {
    const name = nameFrom(byIds(element, "aria-labelledby"), element);
    if (name) return name;
  }
  return squeeze(element.getAttribute("aria-label")) || nativeName(element, depth === 0 && !naming.isReferenced);
}

/** @param {AnyElement} element @param {boolean} followsLabels */
function nativeName(element, followsLabels) {
  const titledBy = (/** @type {string} */ tag) => {
    const title = one(element, `:scope > ${tag}`);
    return title && followsLabels ? nameFrom([title], element) : "";
  };
  switch (element.localName) {
    case "img":
    case "area":
      return squeeze(element.getAttribute("alt"));
    case "svg":
      return squeeze(element.querySelector(":scope > title")?.textContent);
    case "fieldset":
      return titledBy("legend");
    case "table":
      return titledBy("caption");
    case "input":
      if (element.type === "image") return squeeze(element.alt) || "Submit";
      if (element.type === "submit") return squeeze(element.value) || "Submit";
      if (element.type === "reset") return squeeze(element.value) || "Reset";
      if (element.type === "button") return squeeze(element.value);
  }
  return followsLabels ? nameFrom(labelsOf(element), element) : "";
}

/** @type {WeakMap<Node, Map<string, AnyElement[]>> | undefined} */
let labelsByRoot;

/**
 * The element's `<label>`s. The browser's own `labels` searches the whole document for each element, which makes
 * reading a long table quadratic. This index is built once, and dropped as soon as the page's own code can run again.
 * @param {AnyElement} element @returns {AnyElement[]}
 */
export function labelsOf(element) {
  const around = /** @type {AnyElement | undefined} */ (element.parentElement?.closest("label:not([for])"));
  const labels = around?.control === element ? [around] : [];
  const id = element.getAttribute("id");
  if (!id) return labels;
  if (!labelsByRoot) queueMicrotask(() => (labelsByRoot = undefined));
  labelsByRoot ??= new WeakMap();
  const root = rootOf(element);
  if (!labelsByRoot.has(root)) {
    const byTarget = Map.groupBy(all(root, "label[for]"), (label) => label.htmlFor);
    labelsByRoot.set(root, byTarget);
  }
  const pointing = labelsByRoot.get(root)?.get(id);
  return pointing && root.getElementById(id) === element ? [...labels, ...pointing] : labels;
}

/** @param {AnyElement} element */
export function holdsValue(element) {
  return HOLDS_A_VALUE.test(roleOf(element)) || isEditingHost(element);
}

/** @param {AnyElement} element @param {Naming} naming @param {number} depth @returns {string} */
function contentName(element, naming, depth) {
  let text = "";
  for (const child of depth < DEEPEST_TEXT ? childNodesOf(element) : []) {
    if (child.nodeType === Node.TEXT_NODE) text += wordsOf(child, element);
    else if (isElement(child)) text += nameOfPart(child, naming, depth + 1);
  }
  return text.trim() ? text : generatedText(element, "::before") + text + generatedText(element, "::after");
}

/** @param {AnyElement} part @param {Naming} naming @param {number} depth */
function nameOfPart(part, naming, depth) {
  if (part === naming.named || TAGS_WITHOUT_TEXT.has(part.localName) || beginsWithheld(part)) return " ";
  const { display, visibility } = getComputedStyle(part);
  const isHidden = display === "none" || visibility !== "visible" || part.getAttribute("aria-hidden") === "true";
  if (isHidden && !naming.takesHidden) return "";
  // The branch below a tree's item, or the submenu of a menu's item, is no part of that item's name.
  if (part.localName === "br" || holdsValue(part) || /^(group|menu)$/.test(part.getAttribute("role") ?? "")) return " ";
  const stated = statedName(part, naming, depth);
  if (stated) return ` ${stated} `;
  const text = contentName(part, naming, depth) || (part.getAttribute("title") ?? "");
  return display === "inline" || display === "contents" ? text : ` ${text} `;
}

/** @param {AnyElement} element @param {string} pseudo */
function generatedText(element, pseudo) {
  return /"([^"]*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1] ?? "";
}
