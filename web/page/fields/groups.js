// Fields that are made of several controls: radio buttons, a row of segments or boxes, and a pair of lists.

import { isSecret } from "../privacy.js";
import { roleOf } from "../reading/roles.js";
import { textOf } from "../reading/text.js";
import { all, ancestorsOf, closestAcross, descendantsOf, matches, rootOf } from "../tree.js";
import { isRealField, offersAList } from "./box.js";

export const RADIO = "input[type=radio]:not([aria-hidden=true]), [role=radio], [role=menuitemradio]";
export const TOGGLE = `input[type=checkbox]:not([aria-hidden=true]), [role=checkbox], [role=switch], [role=menuitemcheckbox],
  [aria-pressed]`;
const MOVES_OPTIONS = /^(add|remove|choose|move)\b|[<>‹›«»←→]|^$/i;

/**
 * The controls that together make one field: those inside a group, or a radio button's fellows.
 * @param {AnyElement} field @returns {{kind: "radios" | "toggles" | "segments" | "characters" | null, members: AnyElement[]}}
 */
export function membersOf(field) {
  if (matches(field, RADIO)) return { kind: "radios", members: fellowRadios(field) };
  const parts = descendantsOf(field);
  const find = (/** @type {string} */ selector) => parts.filter((part) => matches(part, selector));
  const [radios, toggles, fields] = [find(RADIO), find(TOGGLE), parts.filter(isRealField)];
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
    const radios = all(rootOf(radio), "input[type=radio]");
    return radios.filter((other) => other.name === radio.name && other.form === radio.form);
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
  for (const holder of ancestorsOf(select, 4)) {
    const boxes = all(holder, "select[multiple]").filter(isRealField);
    if (boxes.length < 2) continue;
    const [first, second] = boxes;
    const buttons = boxes.length === 2 ? buttonsBetween(first, second) : [];
    const areOneField =
      first.name && second.name
        ? stem(first) === stem(second)
        : buttons.every((button) => MOVES_OPTIONS.test(button.value || textOf(button)));
    return areOneField && buttons.length >= 2 ? [first, second] : undefined;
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

/** The date or time of which this spin button is one segment, if it is one. @param {AnyElement} segment */
export function segmentedFieldAround(segment) {
  for (const holder of roleOf(segment) === "spinbutton" ? ancestorsOf(segment, 3) : []) {
    const { kind, members } = membersOf(holder);
    if (kind !== "segments") continue;
    const limits = members.map((member) => member.getAttribute("aria-valuemax") ?? member.max).join(" ");
    const isTime = /\b(11|12|23|24) 59\b/.test(limits);
    const isDate = /\b12\b/.test(limits) && /\b(28|29|30|31)\b/.test(limits);
    const hasOneLabel = holder.querySelectorAll("label").length <= 1;
    return (isTime || isDate) && hasOneLabel && !members.some(isSecret) ? holder : undefined;
  }
  return undefined;
}
