// Facts about one field, as JSON text, from which `pagehand/browser/page/fields` picks its recipe.

import { labelOf } from "../labels.js";
import { descriptionOf, labelsOf, nameFrom, squeeze, textOf } from "../names.js";
import { isSecret } from "../privacy.js";
import { isDisabled, isEditingHost, roleOf } from "../roles.js";
import { isWithheld } from "../scope.js";
import { hidesItself } from "../sight.js";
import {
  activeElement,
  byIds,
  closestAcross,
  descendantsOf,
  isRendered,
  matches,
  numberOf,
  parentOf,
} from "../tree.js";
import { ANY_FIELD, buttonsIn, contentsOfBox, isRealField, offersAList, outerBoxOf, TEXT_ENTRY } from "./box.js";
import { buttonsBetween, isCharacterBox, membersOf, segmentedFieldAround, transferBoxesOf } from "./groups.js";
import { entryOf, isChecked, shownValue } from "./value.js";

/** The control that `element` stands for: itself, or the only one in it, as in a web component. @param {AnyElement} element */
export function controlWithin(element) {
  // Some comboboxes hold their search input, and show their choices in a listbox of its own.
  const combobox = matches(element, "input, [role=listbox]") && closestAcross(parentOf(element), "[role=combobox]");
  if (combobox && !matches(element, "[role=combobox]") && !isSecret(combobox)) return combobox;
  if (element.localName === "select" && !isRealField(element)) return widgetInPlaceOf(element) ?? element;
  if (matches(element, ANY_FIELD) || shownValue(element) !== null) return element;
  const fields = descendantsOf(element).filter(isRealField);
  return fields.length === 1 && !isSecret(fields[0]) && !isWithheld(fields[0]) ? fields[0] : element;
}

/** Setting a hidden list would leave the widget that stands in for it showing the old choice. @param {AnyElement} select */
function widgetInPlaceOf(select) {
  const beside = /** @type {AnyElement[]} */ (
    [select.nextElementSibling, select.previousElementSibling].filter(Boolean)
  );
  const candidates = beside.flatMap((sibling) => [sibling, ...descendantsOf(sibling)]);
  return (
    closestAcross(parentOf(select), offersAList) ?? candidates.find((part) => offersAList(part) && isRendered(part))
  );
}

/** @param {AnyElement} field */
export function fieldFacts(field) {
  const isEntry = matches(field, TEXT_ENTRY);
  return JSON.stringify({
    tag: field.localName,
    type: field.localName === "input" ? field.type : "",
    role: roleOf(field),
    is_entry: isEntry,
    is_editor: isEditingHost(field),
    is_toggle: typeof shownValue(field) === "boolean",
    is_readonly: field.readOnly === true || matches(field, "[aria-readonly=true]"),
    is_unseen: isEntry && hidesItself(field, getComputedStyle(field)),
    looks_clickable: getComputedStyle(field).cursor === "pointer",
    offers_list: offersAList(field),
    opens: field.getAttribute("aria-haspopup") ?? "",
    members: membersOf(segmentedFieldAround(field) ?? field).kind,
    max_length: field.maxLength >= 0 ? field.maxLength : null,
    character_boxes: countCharacterBoxes(field),
    input_mode: field.inputMode ?? "",
    placeholder: field.getAttribute("placeholder") ?? "",
    hints: [labelOf(field), descriptionOf(field), field.title].join(" "),
    language: closestAcross(field, "[lang]")?.lang ?? "",
  });
}

/** The value that filling changes. For one radio button, one segment or one list of two, that is the whole field's. @param {AnyElement} field */
export function fieldValue(field) {
  const { kind, members } = matches(field, "[role=radio], [role=menuitemradio], [type=radio]") ? membersOf(field) : {};
  const checked = members?.find(isChecked);
  if (kind) return JSON.stringify(checked ? labelOf(checked) : "");
  const whole = matches(field, "select[multiple]") ? transferBoxesOf(field)?.[1] : segmentedFieldAround(field);
  return JSON.stringify(shownValue(whole ?? field));
}

/** How many one-character boxes stand in a row with this one. @param {AnyElement} field */
function countCharacterBoxes(field) {
  let holder = isCharacterBox(field) ? parentOf(field) : null;
  for (let level = 0; holder && level < 3; holder = parentOf(holder), level++) {
    const count = descendantsOf(holder).filter(isCharacterBox).length;
    if (count > 1) return count;
  }
  return 0;
}

/** The radio buttons, checkboxes or character boxes of a group, in the shape of options. @param {AnyElement} field */
export function memberFacts(field) {
  const describe = (/** @type {AnyElement} */ member) => ({
    number: numberOf(member),
    label: labelOf(member),
    code: member.getAttribute("value") ?? "",
    is_chosen: isChecked(member),
    is_disabled: isDisabled(member),
  });
  const { members } = membersOf(segmentedFieldAround(field) ?? field);
  const reachable = members.filter((member) => !isWithheld(member) && !isSecret(member));
  return JSON.stringify(reachable.map(describe));
}

/** @param {AnyElement} select */
export function nativeOptionFacts(select) {
  const describe = (/** @type {AnyElement} */ option) => {
    const [label, group] = [squeeze(option.label), option.closest("optgroup")?.label];
    return {
      ...{ number: numberOf(option), label, lines: group ? [`${group} / ${label}`] : [], code: option.value },
      ...{ is_chosen: option.selected, is_disabled: matches(option, ":disabled"), is_blank: option.value === "" },
    };
  };
  return JSON.stringify([...select.options].filter((option) => !isWithheld(option)).map(describe));
}

/** @param {AnyElement} select */
export function transferFacts(select) {
  const boxes = select.multiple ? transferBoxesOf(select) : undefined;
  if (!boxes) return "null";
  const holder = /** @type {AnyElement} */ (closestAcross(boxes[0], (part) => part.contains(boxes[1])));
  const filters = descendantsOf(holder).filter((part) => matches(part, TEXT_ENTRY) && isRealField(part) && part.value);
  const buttons = buttonsBetween(...boxes).map((button) => ({ number: numberOf(button), name: labelOf(button) }));
  return JSON.stringify({ boxes: boxes.map(numberOf), filters: filters.map(numberOf), buttons });
}

/** A slider's, a spin button's or a date segment's range and present state. @param {AnyElement} field */
export function rangeFacts(field) {
  const read = (/** @type {string} */ aria, /** @type {string} */ native) => {
    const text = field.getAttribute(aria) ?? (field.localName === "input" ? field[native] : "");
    return text && Number.isFinite(Number(text)) ? Number(text) : null;
  };
  return JSON.stringify({
    ...{ least: read("aria-valuemin", "min"), most: read("aria-valuemax", "max"), now: read("aria-valuenow", "value") },
    text: squeeze(field.localName === "input" ? field.value : field.textContent),
    spoken: field.getAttribute("aria-valuetext") ?? "",
  });
}

/** The parts of a widget's box that can be pressed or typed in. @param {AnyElement} field */
export function boxFacts(field) {
  const box = outerBoxOf(field);
  const entry = entryOf(field);
  const { chips } = contentsOfBox(field);
  const describe = (/** @type {{element: AnyElement, name: string}} */ { element, name }) => ({
    ...{ number: numberOf(element), name },
    is_bare_icon: !name && matches(element, "svg, i"),
    opens_list: matches(element, "[aria-expanded], [aria-haspopup], [aria-controls]"),
  });
  const isInChip = (/** @type {AnyElement} */ part) =>
    closestAcross(part, (up) => chips.some((chip) => chip.element === up));
  const hiddenSelect = [box.previousElementSibling, box.nextElementSibling, ...descendantsOf(box)].find(
    (part) => part?.localName === "select" && !isRealField(/** @type {AnyElement} */ (part)),
  );
  return JSON.stringify({
    entry: entry ? numberOf(entry) : null,
    hidden_select: hiddenSelect ? numberOf(/** @type {AnyElement} */ (hiddenSelect)) : null,
    buttons: buttonsIn(box)
      .filter(({ element }) => !isInChip(element) && !leadsAway(element))
      .map(describe),
    chips: chips.map(({ text, element }) => {
      const remover = buttonsIn(element).findLast((button) => !leadsAway(button.element));
      return { text, remover: remover ? numberOf(remover.element) : null };
    }),
  });
}

/** Whether a click on the element would follow a link. @param {AnyElement} element */
export function leadsAway(element) {
  return closestAcross(element, "a[href]:not([href^='#'], [href^='javascript:'], [href=''])") !== null;
}

/** Whether a script keeps data of its own on the element, as frameworks do on the fields that they control. @param {AnyElement} field */
export function isScriptControlled(field) {
  return Reflect.ownKeys(field).length > 0;
}

/** @param {AnyElement} field */
export function hasTheFocus(field) {
  return activeElement() === field;
}

/** How a language writes numbers and dates. An unknown one counts as English. @param {string} language */
export function languageFacts(language) {
  let locales = ["en"];
  try {
    locales = [...Intl.getCanonicalLocales(language), "en"];
  } catch {
    // The page's `lang` is missing or malformed.
  }
  const months = Array.from({ length: 12 }, (_, month) => new Date(2001, month, 15));
  const namesOfMonths = (/** @type {string} */ locale, /** @type {"long" | "short"} */ month) =>
    // Some languages change a month's name when a day stands beside it.
    [undefined, /** @type {const} */ ("numeric")].map((day) => {
      const format = new Intl.DateTimeFormat(locale, { month, day, calendar: "gregory" });
      return months.map((date) => format.formatToParts(date).find((part) => part.type === "month")?.value);
    });
  const dateParts = new Intl.DateTimeFormat(locales).formatToParts(months[0]).map((part) => part.type);
  return JSON.stringify({
    decimal_mark: new Intl.NumberFormat(locales).format(1.5).includes(",") ? "," : ".",
    date_order: dateParts.filter((type) => /year|month|day/.test(type)),
    month_names: locales.flatMap((locale) => [...namesOfMonths(locale, "long"), ...namesOfMonths(locale, "short")]),
  });
}

/** What the page, or else the browser, says is wrong with the field. @param {AnyElement} field */
export function complaintAbout(field) {
  const isInvalid = matches(field, "[aria-invalid]:not([aria-invalid=false], [aria-invalid=''])");
  const stated = nameFrom(byIds(field, "aria-errormessage").filter(isRendered), field);
  const described = isInvalid && nameFrom(byIds(field, "aria-describedby").filter(isRendered), field);
  const native = field.willValidate && field.validationMessage;
  return stated || described || alertBeside(field) || native || (isInvalid ? "The page marks this as invalid." : "");
}

/** The text of an alert that shares a wrapper with this field and with no other. @param {AnyElement} field */
function alertBeside(field) {
  const labels = labelsOf(field);
  let holder = parentOf(outerBoxOf(field));
  for (let level = 0; holder && level < 5 && !matches(holder, "form, main, body"); level++) {
    const parts = descendantsOf(holder);
    if (parts.some((part) => part !== field && isRealField(part) && !field.contains(part))) break;
    const alert = parts.find((part) => matches(part, "[role=alert]") && isRendered(part) && textOf(part));
    if (alert) return textOf(alert, { limit: 300 });
    holder = labels.some((label) => parts.includes(label)) ? null : parentOf(holder);
  }
  return "";
}
