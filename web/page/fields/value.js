// The value of a field of any kind, as a person sees it. Reading sends no events.

import { labelOf } from "../reading/labels.js";
import { isSecret } from "../privacy.js";
import { isEditingHost, roleOf } from "../reading/roles.js";
import { squeeze, textOf } from "../reading/text.js";
import { descendantsOf, matches, subtreeOf } from "../tree.js";
import { contentsOfBox, isRealField, offersAList, TEXT_ENTRY } from "./box.js";
import { codeEditorOf } from "./code.js";
import { editorText } from "./editor.js";
import { fileNamesIn, takesFiles } from "./files.js";
import { membersOf, RADIO, TOGGLE, transferBoxesOf } from "./groups.js";

/** Gives null for an element that holds no value. @param {AnyElement} field @param {string} [role] @returns {Facts.Value} */
export function shownValue(field, role = roleOf(field)) {
  const code = codeEditorOf(field);
  if (code) return code.text();
  if (takesFiles(field, role)) return fileNamesIn(field);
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
  return subtreeOf(field).find((part) => matches(part, TEXT_ENTRY) && isRealField(part));
}

/** @param {AnyElement} field */
function comboboxValue(field) {
  const { chips, text } = contentsOfBox(field);
  return chips.length ? chips.map((chip) => chip.text) : entryOf(field)?.value || text;
}

/** @param {AnyElement} group @returns {Facts.Value} */
function groupValue(group) {
  const { kind, members } = membersOf(group);
  if (members.some(isSecret)) return null;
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
  const whole = texts.map((text, index) => marks[index] + text).join("");
  return squeeze(whole.replace(/\p{Cf}/gu, ""));
}
