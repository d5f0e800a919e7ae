// Facts about one field. `pagehand/page/fields/facts.py` says what each means.

import { noteFieldAround, widgetInPlaceOf } from "../forms.js";
import { labelOf } from "../reading/labels.js";
import { labelsOf, nameFrom } from "../reading/names.js";
import { isSecret } from "../privacy.js";
import { numberOf, numberOrNull } from "../refs.js";
import { isDisabled, isEditingHost, isRichEditor, roleOf } from "../reading/roles.js";
import { isWithheld } from "../scope.js";
import { hidesItself } from "../seeing/sight.js";
import { squeeze, textOf } from "../reading/text.js";
import {
  ancestorsOf,
  byIds,
  closestAcross,
  containsAcross,
  descendantsOf,
  isRendered,
  matches,
  neighboursOf,
  parentOf,
} from "../tree.js";
import { ANY_FIELD, buttonsIn, contentsOfBox, isRealField, offersAList, outerBoxOf, TEXT_ENTRY } from "./box.js";
import { codeEditorOf } from "./code.js";
import { buttonsBetween, isCharacterBox, membersOf, segmentedFieldAround, transferBoxesOf } from "./groups.js";
import { entryOf, isChecked, shownValue } from "./value.js";

/** @type {Map<string, Facts.Language>} */
const languages = new Map();

/** The control that `element` stands for: itself, or the only one in it, as in a web component. @param {AnyElement} element */
function controlWithin(element) {
  // Some comboboxes hold their search input, and show their choices in a listbox of its own.
  const combobox = matches(element, "input, [role=listbox]") && closestAcross(parentOf(element), "[role=combobox]");
  if (combobox && !matches(element, "[role=combobox]") && !isSecret(combobox)) return combobox;
  // Setting a hidden list would leave the widget that stands in for it showing the old choice.
  if (element.localName === "select" && !isRealField(element)) return widgetInPlaceOf(element) ?? element;
  if (matches(element, ANY_FIELD) || shownValue(element) !== null) return element;
  const fields = descendantsOf(element).filter(isRealField);
  return fields.length === 1 && !isSecret(fields[0]) && !isWithheld(fields[0]) ? fields[0] : element;
}

/** A field is described just before it is filled, which is the last chance to see how it came. @param {AnyElement} element @returns {Facts.FieldFacts} */
export function describeField(element) {
  noteFieldAround(element);
  const field = controlWithin(element);
  const description = nameFrom(byIds(field, "aria-describedby"), field) || field.getAttribute("aria-description");
  const code = codeEditorOf(field);
  const isEntry = matches(field, TEXT_ENTRY);
  return {
    element: numberOf(field),
    tag: field.localName,
    type: field.localName === "input" ? field.type : "",
    role: roleOf(field),
    isEntry,
    isEditor: isEditingHost(field),
    isRich: isRichEditor(field),
    isCode: Boolean(code),
    isToggle: typeof shownValue(field) === "boolean",
    isMultiple: field.multiple === true,
    isReadonly: code?.isReadonly() || field.readOnly === true || matches(field, "[aria-readonly=true]"),
    isUnseen: isEntry && hidesItself(field),
    looksClickable: getComputedStyle(field).cursor === "pointer",
    offersList: offersAList(field),
    opens: field.getAttribute("aria-haspopup") ?? "",
    members: membersOf(segmentedFieldAround(field) ?? field).kind,
    transfer: describeTransfer(field),
    maxLength: field.maxLength >= 0 ? field.maxLength : null,
    characterBoxes: countCharacterBoxes(field),
    inputMode: field.inputMode ?? "",
    placeholder: field.getAttribute("placeholder") ?? "",
    hints: [labelOf(field), description, field.title].join(" "),
    language: describeLanguage(closestAcross(field, "[lang]")?.lang ?? ""),
    complaint: complaintAbout(field),
  };
}

/** @param {AnyElement} element */
export function wholeValueOf(element) {
  const field = controlWithin(element);
  const { kind, members } = matches(field, "[role=radio], [role=menuitemradio], [type=radio]") ? membersOf(field) : {};
  const checked = members?.find(isChecked);
  if (kind) return checked ? labelOf(checked) : "";
  const whole = matches(field, "select[multiple]") ? transferBoxesOf(field)?.[1] : segmentedFieldAround(field);
  return shownValue(whole ?? field);
}

/** How many one-character boxes stand in a row with this one. @param {AnyElement} field */
function countCharacterBoxes(field) {
  const holders = isCharacterBox(field) ? ancestorsOf(field, 3) : [];
  return holders.map((holder) => descendantsOf(holder).filter(isCharacterBox).length).find((count) => count > 1) ?? 0;
}

/** @param {AnyElement} field @returns {Facts.Option[]} */
export function optionsOf(field) {
  const isNative = field.localName === "select";
  const parts = isNative ? [...field.options] : membersOf(segmentedFieldAround(field) ?? field).members;
  return parts
    .filter((part) => !isWithheld(part) && (isNative || !isSecret(part)))
    .map(isNative ? describeOption : describeMember);
}

/** @param {AnyElement} option @returns {Facts.Option} */
function describeOption(option) {
  const [label, group] = [squeeze(option.label), option.closest("optgroup")?.label];
  return {
    ...{ element: numberOf(option), label, lines: group ? [`${group} / ${label}`] : [], code: option.value },
    isNative: true,
    ...{ isChosen: option.selected, isDisabled: matches(option, ":disabled"), isBlank: option.value === "" },
  };
}

/** @param {AnyElement} member @returns {Facts.Option} */
function describeMember(member) {
  const [element, label, code] = [numberOf(member), labelOf(member), member.getAttribute("value") ?? ""];
  return { element, label, code, isChosen: isChecked(member), isDisabled: isDisabled(member) };
}

/** @param {AnyElement} field @returns {Facts.Transfer | null} */
function describeTransfer(field) {
  const boxes = matches(field, "select[multiple]") && transferBoxesOf(field);
  if (!boxes) return null;
  const holder = /** @type {AnyElement} */ (closestAcross(boxes[0], (part) => part.contains(boxes[1])));
  const filters = descendantsOf(holder).filter((part) => matches(part, TEXT_ENTRY) && isRealField(part) && part.value);
  const buttons = buttonsBetween(...boxes).map((button) => ({ element: numberOf(button), name: labelOf(button) }));
  return { available: numberOf(boxes[0]), chosen: numberOf(boxes[1]), filters: filters.map(numberOf), buttons };
}

/** @param {AnyElement} field @returns {Facts.Box} */
export function describeBox(field) {
  const [box, { chips }] = [outerBoxOf(field), contentsOfBox(field)];
  const staysHere = (/** @type {AnyElement} */ part) => buttonsIn(part).filter(({ element }) => !leadsAway(element));
  const buttons = staysHere(box).filter(({ element }) => !chips.some((chip) => containsAcross(chip.element, element)));
  const around = [...neighboursOf(box).reverse(), ...descendantsOf(box)];
  return {
    entry: numberOrNull(entryOf(field)),
    hiddenSelect: numberOrNull(around.find((part) => part.localName === "select" && !isRealField(part))),
    buttons: buttons.map(({ element, name }) => ({
      ...{ element: numberOf(element), name, isBareIcon: !name && matches(element, "svg, i") },
      opensList: matches(element, "[aria-expanded], [aria-haspopup], [aria-controls]"),
    })),
    removers: chips.flatMap(({ text, element }) => {
      const cross = staysHere(element).at(-1);
      return cross ? { element: numberOf(cross.element), name: text } : [];
    }),
  };
}

/** Whether a click on the element would follow a link. @param {AnyElement} element */
export function leadsAway(element) {
  return closestAcross(element, "a[href]:not([href^='#'], [href^='javascript:'], [href=''])") !== null;
}

/** @param {string} tag */
function describeLanguage(tag) {
  const known = languages.get(tag);
  if (known) return known;
  let locales = ["en"];
  try {
    locales = [...Intl.getCanonicalLocales(tag), "en"];
  } catch {
    // The page's `lang` is missing or malformed.
  }
  const months = Array.from({ length: 12 }, (_, month) => new Date(2001, month, 15));
  const namesOfMonths = (/** @type {string} */ locale, /** @type {"long" | "short"} */ month) =>
    // Some languages change a month's name when a day stands beside it.
    [undefined, /** @type {const} */ ("numeric")].map((day) => {
      const format = new Intl.DateTimeFormat(locale, { month, day, calendar: "gregory" });
      return months.map((date) => format.formatToParts(date).find((part) => part.type === "month")?.value ?? "");
    });
  const dateParts = new Intl.DateTimeFormat(locales).formatToParts(months[0]).map((part) => part.type);
  const language = {
    tag,
    decimalMark: new Intl.NumberFormat(locales).format(1.5).includes(",") ? "," : ".",
    dateOrder: dateParts.filter((type) => /year|month|day/.test(type)),
    monthNames: locales.flatMap((locale) => [...namesOfMonths(locale, "long"), ...namesOfMonths(locale, "short")]),
  };
  languages.set(tag, language);
  return language;
}

/** @param {AnyElement} field */
function complaintAbout(field) {
  const isInvalid = matches(field, "[aria-invalid]:not([aria-invalid=false], [aria-invalid=''])");
  const stated = nameFrom(byIds(field, "aria-errormessage").filter(isRendered), field);
  const described = isInvalid && nameFrom(byIds(field, "aria-describedby").filter(isRendered), field);
  const native = field.willValidate && field.validationMessage;
  return stated || described || alertBeside(field) || native || (isInvalid ? "The page marks this as invalid." : "");
}

/** The text of an alert that shares a wrapper with this field and with no other. @param {AnyElement} field */
function alertBeside(field) {
  const labels = labelsOf(field);
  for (const holder of ancestorsOf(outerBoxOf(field), 5)) {
    if (matches(holder, "form, main, body")) break;
    const parts = descendantsOf(holder);
    if (parts.some((part) => part !== field && isRealField(part) && !field.contains(part))) break;
    const alert = parts.find((part) => matches(part, "[role=alert]") && isRendered(part) && textOf(part));
    if (alert) return textOf(alert, { limit: 300 });
    if (labels.some((label) => parts.includes(label))) break;
  }
  return "";
}
