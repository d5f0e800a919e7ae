// The value of a field of any kind, as a person sees it. Reading sends no events.

import { labelOf } from "../labels.js";
import { squeeze, textOf } from "../names.js";
import { isEditingHost, roleOf } from "../roles.js";
import { closestAcross, descendantsOf, isRendered, matches, parentOf } from "../tree.js";
import { contentsOfBox, isRealField, TEXT_ENTRY } from "./box.js";
import { editorText } from "./editor.js";

/** @typedef {string | number | boolean | string[] | null} ShownValue */

const RADIO = "input[type=radio]:not([aria-hidden=true]), [role=radio], [role=menuitemradio]";
const TOGGLE = `input[type=checkbox]:not([aria-hidden=true]), [role=checkbox], [role=switch], [role=menuitemcheckbox],
  [aria-pressed]`;

/** Gives null for an element that holds no value. @param {AnyElement} field @param {string} [role] @returns {ShownValue} */
export function shownValue(field, role = roleOf(field)) {
  if (matches(field, `${RADIO}, ${TOGGLE}`)) return isChecked(field);
  if (field.localName === "select") {
    const labels = [...field.selectedOptions].map((option) => squeeze(option.label));
    if (!field.multiple) return labels[0] ?? "";
    return transferBoxesOf(field)?.[1] === field ? [...field.options].map((option) => squeeze(option.label)) : labels;
  }
  if (role === "slider") return sliderValue(field);
  if (offersAList(field)) return comboboxValue(field);
  if (matches(field, TEXT_ENTRY)) return field.value;
  if (role === "spinbutton") return textOf(field) || squeeze(field.textContent) || sliderValue(field);
  if (isEditingHost(field) || role === "textbox" || role === "searchbox") return editorText(field);
  if (role === "listbox") {
    const chosen = descendantsOf(field).filter((part) => matches(part, "[role=option]") && isChosen(part));
    const labels = chosen.map((option) => textOf(option));
    return matches(field, "[aria-multiselectable=true]") ? labels : (labels[0] ?? "");
  }
  return matches(field, "[aria-haspopup=dialog]") ? comboboxValue(field) : groupValue(field);
}

/** @param {AnyElement} field */
export function offersAList(field) {
  return matches(
    field,
    "[role=combobox], [aria-haspopup=listbox], input[aria-autocomplete=list], input[aria-autocomplete=both]",
  );
}

/** @param {AnyElement} element */
export function isChecked(element) {
  if (matches(element, "input[type=checkbox], input[type=radio]")) return element.checked;
  return matches(element, "[aria-checked=true], [aria-pressed=true]");
}

/** @param {AnyElement} option */
export function isChosen(option) {
  return matches(option, "[aria-selected=true], [aria-checked=true]");
}

/** @param {AnyElement} field */
function sliderValue(field) {
  const now = field.localName === "input" ? field.value : field.getAttribute("aria-valuenow");
  return now ? Number(now) : "";
}

/** The input in which one types for this field: the field itself, or one inside it. @param {AnyElement} field */
export function entryOf(field) {
  return [field, ...descendantsOf(field)].find((part) => matches(part, TEXT_ENTRY) && isRealField(part));
}

/** @param {AnyElement} field */
function comboboxValue(field) {
  const { chips, text } = contentsOfBox(field);
  return chips.length ? chips.map((chip) => chip.text) : entryOf(field)?.value || text;
}

/** @param {AnyElement} group @returns {ShownValue} */
function groupValue(group) {
  const { kind, members } = membersOf(group);
  const checked = () => members.filter(isChecked).map((member) => labelOf(member));
  if (kind === "radios") return checked()[0] ?? "";
  if (kind === "toggles") return checked();
  if (kind === "characters") return members.map((box) => box.value).join("");
  return kind === "segments" ? segmentsText(members) : null;
}

/** The segments with the marks between them, or "" while none has a value. @param {AnyElement[]} segments */
function segmentsText(segments) {
  const texts = segments.map((segment) => (segment.localName === "input" ? segment.value : segment.textContent));
  if (!texts.some((text) => /\d/.test(text))) return "";
  const range = segments[0].ownerDocument.createRange();
  const marks = segments.map((segment, index) => {
    if (index === 0) return "";
    range.setStartAfter(segments[index - 1]);
    range.setEndBefore(segment);
    return range.toString().slice(0, 3) || " ";
  });
  return squeeze(
    texts
      .map((text, index) => marks[index] + text)
      .join("")
      .replace(/\p{Cf}/gu, ""),
  );
}

/**
 * The controls that together make one field: those inside a group, or a radio button's fellows.
 * @param {AnyElement} field @returns {{kind: "radios" | "toggles" | "segments" | "characters" | null, members: AnyElement[]}}
 */
export function membersOf(field) {
  if (matches(field, RADIO)) return { kind: "radios", members: fellowRadios(field) };
  const parts = descendantsOf(field);
  const all = (/** @type {string} */ selector) => parts.filter((part) => matches(part, selector));
  const [radios, toggles, fields] = [all(RADIO), all(TOGGLE), parts.filter(isRealField)];
  const areAll = (/** @type {(part: AnyElement) => boolean} */ test) => fields.length > 1 && fields.every(test);
  const radioNames = new Set(radios.map((radio) => radio.name || ""));
  if (radioNames.size === 1 || (radios.length && roleOf(field) === "radiogroup"))
    return { kind: "radios", members: radios };
  if (areAll(isCharacterBox)) return { kind: "characters", members: fields };
  if (areAll((part) => roleOf(part) === "spinbutton")) return { kind: "segments", members: fields };
  if (toggles.length > 1 && fields.every((part) => toggles.includes(part)))
    return { kind: "toggles", members: toggles };
  return { kind: null, members: [] };
}

/** @param {AnyElement} radio @returns {AnyElement[]} */
function fellowRadios(radio) {
  if (radio.localName === "input" && radio.name) {
    const radios = /** @type {any} */ (radio.getRootNode()).querySelectorAll("input[type=radio]");
    return [...radios].filter((other) => other.name === radio.name && other.form === radio.form);
  }
  const group = closestAcross(radio, "[role=radiogroup], [role=group], [role=menu], fieldset");
  return group ? descendantsOf(group).filter((part) => matches(part, RADIO)) : [radio];
}

/** @param {AnyElement} field */
export function isCharacterBox(field) {
  return matches(field, "input:is([maxlength='1'], [size='1'])") && !offersAList(field);
}

/**
 * The two lists of a field whose options are moved from "available" to "chosen", if `select` is one of them. They
 * are told from two separate fields by the buttons between them, and by having no separate names in the form.
 * @param {AnyElement} select @returns {[AnyElement, AnyElement] | undefined}
 */
export function transferBoxesOf(select) {
  const stem = (/** @type {AnyElement} */ box) => box.name.replace(/[_-](old|from|to|helper\d|available|chosen)$/, "");
  let holder = parentOf(select);
  for (let level = 0; holder && level < 4; holder = parentOf(holder), level++) {
    const boxes = /** @type {AnyElement[]} */ ([...holder.querySelectorAll("select[multiple]")]).filter(isRendered);
    if (boxes.length < 2) continue;
    const [first, second] = boxes;
    const areOneField = boxes.length === 2 && (!first.name || !second.name || stem(first) === stem(second));
    return areOneField && buttonsBetween(first, second).length > 0 ? [first, second] : undefined;
  }
  return undefined;
}

/** @param {AnyElement} first @param {AnyElement} second @returns {AnyElement[]} */
export function buttonsBetween(first, second) {
  const holder = /** @type {AnyElement} */ (closestAcross(first, (part) => part.contains(second)));
  const parts = descendantsOf(holder);
  const between = parts.slice(parts.indexOf(first), parts.indexOf(second));
  return between.filter((part) => matches(part, "button, input[type=button], [role=button], a[href^='#']"));
}
