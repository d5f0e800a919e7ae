// Roles and states, as WAI-ARIA and its HTML mapping define them.

import { codeEditorOf, servesCodeEditor } from "../fields/code.js";
import { closestAcross, matches } from "../tree.js";

/** @param {string} words */
function setOf(words) {
  return new Set(words.trim().split(/\s+/));
}

/** Roles that hold a value which `fill_fields` can set. */
export const FIELD_ROLES = setOf(`checkbox combobox listbox menuitemcheckbox menuitemradio radio radiogroup searchbox
  slider spinbutton switch textbox`);
/** Roles that a user operates. */
export const CONTROL_ROLES = new Set([...FIELD_ROLES, ...setOf("button link menuitem option tab treeitem")]);
export const CELL_ROLES = setOf("cell columnheader gridcell rowheader");
export const CHECKED_ROLES = setOf("checkbox menuitemcheckbox menuitemradio radio switch");
/** Roles that tell a reader how the page is arranged. Any role in none of these sets is only a wrapper. */
const STRUCTURE_ROLES = setOf(`alert alertdialog article banner complementary contentinfo dialog form grid group
  heading img list listitem log main menu menubar meter navigation progressbar region row search status table tablist
  tabpanel toolbar tooltip tree treegrid`);

/** @type {Map<string, string>} */
const ROLES_BY_TAG = new Map([
  ...eachAs("article button dialog form main meter option search table"),
  ...eachAs("h1 h2 h3 h4 h5 h6", "heading"),
  ...eachAs("ul ol menu", "list"),
  ...Object.entries({ aside: "complementary", fieldset: "group", li: "listitem", nav: "navigation", output: "status" }),
  ...Object.entries({ progress: "progressbar", summary: "button", td: "cell", textarea: "textbox", tr: "row" }),
]);
const ROLES_BY_INPUT_TYPE = new Map([
  ...eachAs("checkbox radio"),
  ...eachAs("button file image reset submit", "button"),
  ...Object.entries({ hidden: "", number: "spinbutton", range: "slider", search: "searchbox" }),
]);

/** Pairs each name with a role, or else with itself. @param {string} names @param {string} [role] @returns {[string, string][]} */
function eachAs(names, role) {
  return names.split(" ").map((name) => [name, role ?? name]);
}

/** The element's role, or "" if it has none that matters to a reader. @param {AnyElement} element @returns {string} */
export function roleOf(element) {
  if (codeEditorOf(element)) return "textbox";
  const stated = element.getAttribute("role");
  if ((stated === "textbox" || element.localName === "textarea") && servesCodeEditor(element)) return "";
  if (!stated) return nativeRoleOf(element);
  for (const role of stated.toLowerCase().split(/\s+/)) {
    if (CONTROL_ROLES.has(role) || STRUCTURE_ROLES.has(role) || CELL_ROLES.has(role)) return role;
    if (role === "image") return "img";
  }
  // A control stays one even when it is marked as presentation.
  const native = nativeRoleOf(element);
  return CONTROL_ROLES.has(native) || !/none|presentation/.test(stated) ? native : "";
}

/** @param {AnyElement} element */
function nativeRoleOf(element) {
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "input":
      if (element.list && element.type !== "range") return "combobox";
      return ROLES_BY_INPUT_TYPE.get(element.type) ?? "textbox";
    case "select":
      return element.multiple || element.size > 1 ? "listbox" : "combobox";
    case "th":
      return element.scope === "row" ? "rowheader" : "columnheader";
    case "img":
      return element.getAttribute("alt") === "" ? "" : "img";
    case "section":
      return matches(element, "[aria-label], [aria-labelledby]") ? "region" : "";
    case "header":
    case "footer":
      if (closestAcross(element, "article, aside, dialog, main, nav, section, [role=dialog]")) return "";
      return element.localName === "header" ? "banner" : "contentinfo";
    default:
      return isEditingHost(element) ? "textbox" : (ROLES_BY_TAG.get(element.localName) ?? "");
  }
}

/** Whether this is the outermost element of a rich-text editor. @param {AnyElement} element */
export function isEditingHost(element) {
  const mayBe = element.hasAttribute("contenteditable") || element.localName === "body";
  return mayBe && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** Whether it also takes formatting. @param {AnyElement} element */
export function isRichEditor(element) {
  return isEditingHost(element) && element.contentEditable !== "plaintext-only";
}

/** @param {AnyElement} element */
export function isField(element, role = roleOf(element)) {
  return FIELD_ROLES.has(role) || (role === "group" && isSegmentedField(element));
}

/** @param {AnyElement} element */
export function isControl(element, role = roleOf(element)) {
  return CONTROL_ROLES.has(role) || isField(element, role);
}

/** Whether a group is one field that is typed in pieces, as a date is. @param {AnyElement} group */
function isSegmentedField(group) {
  const pieces = group.querySelectorAll("[role=spinbutton]:not(input)").length;
  return pieces > 1 && group.querySelector("[role=group], input:not([aria-hidden], [hidden]), select") === null;
}

/** @param {AnyElement} element */
export function isDisabled(element) {
  return matches(element, ":disabled") || closestAcross(element, '[aria-disabled="true"]') !== null;
}

/** The states that the outline shows in brackets. @param {AnyElement} element @param {string} role @returns {string[]} */
export function statesOf(element, role) {
  const states = [];
  const aria = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`);
  const isInput = element.localName === "input";
  if (CHECKED_ROLES.has(role)) {
    const checked = isInput ? (element.indeterminate ? "mixed" : String(element.checked)) : aria("checked");
    if (checked === "true") states.push("checked");
    if (checked === "mixed") states.push("checked=mixed");
  }
  const expanded =
    element.localName === "summary" ? String(element.parentElement?.hasAttribute("open")) : aria("expanded");
  if (expanded === "true") states.push("expanded");
  else if (role !== "combobox" && (expanded === "false" || (aria("haspopup") ?? "false") !== "false")) {
    states.push("collapsed");
  }
  if (aria("selected") === "true") states.push("selected");
  if (aria("pressed") === "true") states.push("pressed");
  if ((aria("current") ?? "false") !== "false") states.push("current");
  if (!FIELD_ROLES.has(role)) return states;

  if (element.required === true || aria("required") === "true") states.push("required");
  if (aria("invalid") === "true") states.push("invalid");
  // A combobox often has a read-only input, and still takes a choice from its list.
  if (role !== "combobox" && (element.readOnly === true || aria("readonly") === "true")) states.push("readonly");
  if (isRichEditor(element)) states.push("markdown");
  if (codeEditorOf(element)) states.push("code");
  if (codeEditorOf(element)?.isReadonly()) states.push("readonly");
  if (element.multiple === true || aria("multiselectable") === "true") states.push("multiple");
  if (isInput && /^(date|time|month|week|color)/.test(element.type)) states.push(element.type);
  if (role === "slider") {
    const [least, most] = [aria("valuemin") ?? element.min, aria("valuemax") ?? element.max];
    states.push(`min=${least || 0}`, `max=${most || 100}`);
  }
  return states;
}
