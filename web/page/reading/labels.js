// What a person would call a control: its accessible name or, where the page gave it none, the text beside it.

import { codeEditorOf } from "../fields/code.js";
import { takesFiles } from "../fields/files.js";
import { headingAbove } from "../seeing/layout.js";
import { labelsOf, nameFrom, nameOf } from "./names.js";
import { CHECKED_ROLES, CONTROL_ROLES, FIELD_ROLES, isEditingHost, isField, roleOf } from "./roles.js";
import { isWithheld } from "../scope.js";
import { isLegible, isSeen } from "../seeing/sight.js";
import { squeeze, textOf, wordsIn, wordsOf } from "./text.js";
import {
  all,
  ancestorsOf,
  childNodesOf,
  closestAcross,
  isElement,
  isRendered,
  matches,
  one,
  parentOf,
  rootOf,
} from "../tree.js";

export const ANY_CONTROL = `a[href], button, input:not([type=hidden]), select, textarea, summary, [contenteditable],
  [role=button], [role=checkbox], [role=combobox], [role=radio], [role=slider], [role=spinbutton], [role=switch], [role=textbox]`;
const LONGEST_LABEL = 120;
const LEVELS_SEARCHED = 5;
const DEEPEST_EDITOR = 8;
const SIBLINGS_SEARCHED = 8;

/** @param {AnyElement} element @param {string} [role] @returns {string} */
export function labelOf(element, role = roleOf(element)) {
  const name = nameOf(element, role);
  // A bare element that takes the focus, such as the handle of a slider, is labelled like a field.
  const isBare = role === "generic" && !name && element.tabIndex === 0 && !element.firstChild;
  if (!CONTROL_ROLES.has(role)) return isBare ? labelNearby(element, false) : name;
  // A button that opens a list often has its present choice in its name, and a name must outlast the choice.
  const withoutChoice = matches(element, "[aria-haspopup=listbox]") && squeeze(name.replace(textOf(element), ""));
  if (role === "button" && withoutChoice) return withoutChoice;
  if (!name && role === "button" && takesFiles(element, role) && element.localName !== "input")
    return titleOfUploader(element);
  if (!FIELD_ROLES.has(role)) return name || textOf(element, { limit: LONGEST_LABEL }) || labelNearby(element, false);
  // Some widgets name themselves after their value or their placeholder, and leave the real label on something else.
  const isOnlyAHint =
    name === squeeze(element.getAttribute("placeholder")) ||
    (role === "combobox" && element.localName !== "select" && name === textOf(element));
  if (name && !isOnlyAHint) return name;
  const label = nameFrom(labelsOf(element), element) || labelOfWidget(element);
  const given = label || (element.hasAttribute("placeholder") && name) || labelNearby(element, CHECKED_ROLES.has(role));
  // A field may share its cell with buttons, such as those that add a related record or open a calendar.
  const cell = given || name ? null : closestAcross(element, "td");
  return given || name || (cell && columnHeading(cell)) || headingOfSection(element);
}

/** The name of the group that holds these radio buttons and no other control, or the text before them. @param {AnyElement[]} members */
export function labelOfGroup(members) {
  const parts = [members[0], ...ancestorsOf(members[0], LEVELS_SEARCHED)];
  const first = parts.findIndex((part) => members.every((member) => part.contains(member)));
  if (first < 1) return "";
  const isOwn = (/** @type {AnyElement} */ part) => part.querySelectorAll(ANY_CONTROL).length <= members.length;
  const holders = parts.slice(first).filter((part) => isOwn(part) && !matches(part, "form, body") && !isWithheld(part));
  const stated = holders.map((part) => (part.localName === "td" ? columnHeading(part) : nameOf(part))).find(Boolean);
  return (
    stated || [parts[first - 1], ...holders].map((part) => textBeside(part, "previousSibling")).find(Boolean) || ""
  );
}

/** An uploader's button is often a bare icon. The uploader's title is its first text, and the rest changes as files come. @param {AnyElement} button */
function titleOfUploader(button) {
  for (const box of ancestorsOf(button, LEVELS_SEARCHED)) {
    if (isWithheld(box) || matches(box, "form, main, body, dialog") || all(box, ANY_CONTROL).some(isShownField)) break;
    const [first] = wordsIn(box, (part) => matches(part, `${ANY_CONTROL}, [aria-hidden=true]`));
    if (first) return first.text.slice(0, LONGEST_LABEL);
  }
  return textOf(button, { limit: LONGEST_LABEL });
}

/** The heading of the section that has no other field than this one. @param {AnyElement} field */
function headingOfSection(field) {
  const section = closestAcross(parentOf(field), "section, [role=region], [role=group]");
  const heading = section && one(section, "h1, h2, h3, h4, h5, h6, [role=heading]");
  const isOther = (/** @type {AnyElement} */ part) => !field.contains(part) && isShownField(part);
  if (!heading || field.contains(heading) || all(section, ANY_CONTROL).some(isOther)) return "";
  return textOf(heading, { limit: LONGEST_LABEL });
}

/** @param {AnyElement} element */
function isShownField(element) {
  return isField(element) && isRendered(element);
}

/** The label of the component around a field, or of the hidden native field that the widget stands in for. @param {AnyElement} element */
function labelOfWidget(element) {
  const ownName = (/** @type {AnyElement | null | undefined} */ part) =>
    part && (nameFrom(labelsOf(part), part) || squeeze(part.getAttribute("aria-label")));
  const name =
    squeeze(codeEditorOf(element)?.label) ||
    ownName(rootOf(element).host) ||
    (!element.closest("select + *") && ownName(one(element, "input")));
  if (name) return name;
  // An editor lies deep in its wrappers, beside the hidden field in which it keeps its text for the form.
  for (const holder of isEditor(element) ? ancestorsOf(element, DEEPEST_EDITOR) : []) {
    const store = one(holder, ":scope > input[type=hidden][id], :scope > textarea[id]");
    if (store && !isSeen(store) && !matches(holder, "form, body")) return nameFrom(labelsOf(store), store);
  }
  for (const part of [element, ...ancestorsOf(element, 2)]) {
    const native = /** @type {AnyElement | null} */ (part.previousElementSibling);
    if (native && matches(native, "select, input, textarea") && !isSeen(native))
      return nameFrom(labelsOf(native), native);
  }
  return "";
}

/** @param {AnyElement} element @param {boolean} looksAfterFirst a checkbox's label follows it, and most others come before */
function labelNearby(element, looksAfterFirst) {
  for (const part of [element, ...ancestorsOf(element, LEVELS_SEARCHED - 1)]) {
    const parent = parentOf(part);
    if (!parent || isWithheld(parent)) break;
    const heading = part.localName === "td" ? columnHeading(part) : "";
    const text = heading || (looksAfterFirst && textBeside(part, "nextSibling")) || textBeside(part, "previousSibling");
    if (text) return text;
    // Past an ancestor that has other controls, any text is as likely to be theirs.
    const inside = isEditor(element) ? element.querySelectorAll(ANY_CONTROL).length : 0;
    if (parent.querySelectorAll(ANY_CONTROL).length > 1 + inside || matches(parent, "form, body, dialog")) break;
  }
  return textBeside(element, "nextSibling");
}

/** The links and fields inside an editor are its content. @param {AnyElement} element */
function isEditor(element) {
  return isEditingHost(element) || Boolean(codeEditorOf(element));
}

/** @param {AnyElement} cell */
function columnHeading(cell) {
  const heading = headingAbove(cell);
  return heading ? textOf(heading, { limit: LONGEST_LABEL }) : "";
}

/** The nearest short text on one side, unless another control comes first. @param {AnyElement} element @param {"previousSibling" | "nextSibling"} side */
function textBeside(element, side) {
  let node = /** @type {any} */ (element[side]);
  for (let count = 0; node && count < SIBLINGS_SEARCHED; node = node[side], count++) {
    if (isElement(node) && holdsControl(node) && isRendered(node)) break;
    const text = seenText(node);
    if (text) return text.length <= LONGEST_LABEL ? text : "";
  }
  return "";
}

/** @param {AnyElement} element */
function holdsControl(element) {
  return matches(element, ANY_CONTROL) || element.querySelector(ANY_CONTROL) !== null;
}

/** @param {any} node */
function seenText(node) {
  if (node.nodeType === Node.TEXT_NODE) {
    const parent = parentOf(node);
    return parent && !isWithheld(parent) && node.data.trim() && isLegible(node, parent)
      ? squeeze(wordsOf(node, parent))
      : "";
  }
  return isElement(node) && isSeen(node) ? textOf(node, { limit: LONGEST_LABEL }) : "";
}

/** The texts that may say what a row of boxes is for: its group's name, and the text just before it. @param {AnyElement} box @returns {string[]} */
export function groupNameOf(box) {
  const group = closestAcross(box, "fieldset, [role=group], form, dialog, [role=dialog]");
  const texts = group ? [nameOf(group)] : [];
  for (const part of [box, ...ancestorsOf(box, 2)]) {
    const parent = parentOf(part);
    if (!parent) break;
    const siblings = childNodesOf(parent);
    const before = siblings.slice(0, siblings.indexOf(part)).slice(-4 * SIBLINGS_SEARCHED);
    for (const node of before.reverse()) {
      const field = isElement(node) && (node.localName === "input" ? node : node.querySelector("input"));
      // Text that comes before a field of another kind belongs to that field.
      if (field && field.type !== "hidden" && field.maxLength !== 1 && field.size !== 1) return texts;
      texts.push(field ? nameOf(field) : seenText(node));
    }
    texts.push(parent.getAttribute("aria-label") ?? "");
  }
  return texts;
}
