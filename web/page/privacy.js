// What must stay in the page. These checks run while facts are gathered, so a secret never even reaches Python.

import { codeEditorOf } from "./fields/code.js";
import { groupNameOf, labelOf } from "./labels.js";
import { beginsPrivate, holdsWithheld } from "./scope.js";
import { closestAcross, matches } from "./tree.js";

// `new-password` is not among these: many ordinary fields carry it, only to turn the browser's autofill off.
const SECRET_AUTOCOMPLETE = /(^|\s)(cc-|one-time-code|current-password)/i;
const LONGEST_CODE = 8;

/** Until Python has given its list, everything sounds secret. */
let secretWords = /./;
/** @type {WeakSet<AnyElement>} */
const onceSecret = new WeakSet();
/** A page may reveal a password by putting a new element in place of the old. @type {Set<string>} */
const namesOfPasswords = new Set();

/** @param {string} pattern `SECRET_WORDS` of `pagehand/_shared/secrets.py` */
export function useSecretWords(pattern) {
  secretWords = new RegExp(pattern);
}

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
  return isSecretNow;
}

/** @param {AnyElement} element */
export function rememberSecret(element) {
  onceSecret.add(element);
  if (element.type !== "password") return;
  for (const name of [element.id, element.name]) if (name) namesOfPasswords.add(name);
}

/** Whether a field with this `type` or `autocomplete` is secret. @param {string} attribute @param {string | null} value */
export function isSecretSetting(attribute, value) {
  return (attribute === "type" ? /^(password|hidden|file)$/i : SECRET_AUTOCOMPLETE).test(value ?? "");
}

/** @param {AnyElement} element */
function hasSecretKind(element) {
  if (element.localName === "input" && isSecretSetting("type", element.type)) return true;
  return isSecretSetting("autocomplete", element.getAttribute("autocomplete"));
}

/** @param {AnyElement} element */
function takesTyping(element) {
  if (element.localName === "input") return /^(text|tel|number)$/.test(element.type);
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
    (element.maxLength <= LONGEST_CODE && /^(code|digit.*|)$/i.test(label));
  return isBox && groupNameOf(element).some(soundsSecret);
}

/** @param {string | null} text */
function soundsSecret(text) {
  if (!text) return false;
  const words = text.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^\p{L}\p{N}]+/gu, " ");
  return secretWords.test(words.trim().toLowerCase());
}
