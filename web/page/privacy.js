// What must stay in the page. These checks run while facts are gathered, so a secret never even reaches Python.

import { codeEditorOf } from "./fields/code.js";
import { groupNameOf, labelOf } from "./reading/labels.js";
import { headingAbove } from "./seeing/layout.js";
import { beginsPrivate, holdsWithheld } from "./scope.js";
import { maskShapes, soundsSecret } from "./secrets.js";
import { closestAcross, matches, parentOf } from "./tree.js";

// `new-password` is not among these: many ordinary fields carry it, only to turn the browser's autofill off.
const SECRET_AUTOCOMPLETE = /(^|\s)(cc-|one-time-code|current-password)/i;
const LONGEST_CODE = 8;
/** One word that has a digit among its letters, or is very long; or the groups of digits of a card or an SSN. No date. */
const LIKE_A_KEY =
  /^\s*(?!\d{4}-\d\d-\d\d)((?=\S*\d)(?=\S*[a-z])\S{8,}|[\w+/=-]{24,}|\d{3}-\d\d-\d{4}|(\d[ -]?){13,19})\s*$/i;
const LONGEST_KEY = 4000;
const [LONGEST_LABEL, LEVELS_TO_A_LABEL] = [40, 4];

/** @type {WeakSet<AnyElement>} */
const onceSecret = new WeakSet();
/** A page may reveal a password by putting a new element in place of the old. @type {Set<string>} */
const namesOfPasswords = new Set();

/** @param {AnyElement} element */
export function isSecret(element) {
  return closestAcross(element, beginsPrivate) !== null || isSecretField(element);
}

/** Whether the field is secret by its own kind or wording. @param {AnyElement} element @param {string} [label] its label, if known */
export function isSecretField(element, label) {
  if (onceSecret.has(element)) return true;
  // The value of a list or of an editor is made of what is inside it.
  if (matches(element, "select, [contenteditable]") && holdsWithheld(element)) return true;
  const isSecretNow = hasSecretKind(element) || (takesTyping(element) && isWordedAsSecret(element, label));
  if (isSecretNow) rememberSecret(element);
  return isSecretNow || holdsSecretShape(element);
}

/** Such a field is secret only for as long as it holds the value. @param {AnyElement} element */
function holdsSecretShape(element) {
  if (!takesTyping(element)) return false;
  const value = matches(element, "input, textarea")
    ? element.value
    : (codeEditorOf(element)?.text() ?? element.textContent ?? "");
  return maskShapes(value) !== value;
}

/**
 * Whether a text is a secret by what it stands beside or under, as a key does after "API key" or in a column "Token".
 * @param {Text} node @param {AnyElement} holder
 */
export function isLabelledSecret(node, holder) {
  if (node.length > LONGEST_KEY || !LIKE_A_KEY.test(node.data)) return false;
  const cell = closestAcross(holder, "td, [role=cell], [role=gridcell]");
  const heading = cell && headingAbove(cell);
  if (heading) return soundsSecret(heading.textContent);
  let part = /** @type {any} */ (node);
  for (let level = 0; part && level < LEVELS_TO_A_LABEL; level++, part = parentOf(part)) {
    let before = part.previousSibling;
    while (before && (before.nodeType === Node.COMMENT_NODE || !before.textContent.trim()))
      before = before.previousSibling;
    if (before) return soundsSecret(before.textContent.trim().slice(-LONGEST_LABEL));
  }
  return false;
}

/** @param {AnyElement} element */
export function rememberSecret(element) {
  onceSecret.add(element);
  if (element.type !== "password") return;
  for (const name of [element.id, element.name]) if (name) namesOfPasswords.add(name);
}

/** Whether a field with this `type` or `autocomplete` is secret. @param {string} attribute @param {string | null} value */
export function isSecretSetting(attribute, value) {
  return (attribute === "type" ? /^(password|hidden)$/i : SECRET_AUTOCOMPLETE).test(value ?? "");
}

/** @param {AnyElement} element */
function hasSecretKind(element) {
  if (element.localName === "input" && isSecretSetting("type", element.type)) return true;
  return isSecretSetting("autocomplete", element.getAttribute("autocomplete"));
}

/** @param {AnyElement} element */
function takesTyping(element) {
  if (element.localName === "input") return /^(text|tel|number|url)$/.test(element.type);
  return (
    element.localName === "textarea" ||
    matches(element, "[role=textbox], [contenteditable]") ||
    Boolean(codeEditorOf(element))
  );
}

/** @param {AnyElement} element @param {string} [label] */
function isWordedAsSecret(element, label = labelOf(element)) {
  const names = [element.id, element.getAttribute("name")];
  if (names.some((name) => name && namesOfPasswords.has(name))) return true;
  if ([label, ...names, element.getAttribute("placeholder")].some(soundsSecret)) return true;
  if (/disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"))) return true;
  // The boxes of a code are called "Digit 1" or nothing at all. What they are for is said once, above them.
  const isBox =
    element.maxLength === 1 ||
    element.size === 1 ||
    (element.maxLength <= LONGEST_CODE && /^(code|código|コード|رمز|(d[ií]git|ziffer|chiffre).*|)$/i.test(label));
  return isBox && groupNameOf(element).some(soundsSecret);
}
