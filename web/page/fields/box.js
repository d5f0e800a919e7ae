// The box that a widget draws around its control, and the words and buttons in it. Many widgets keep their input empty
// and show the chosen value beside it, which ARIA says nothing about, so this goes by what is drawn.

import { labelsOf, nameOf } from "../reading/names.js";
import { hidesItself } from "../seeing/sight.js";
import { squeeze, textOf, wordsIn } from "../reading/text.js";
import {
  ancestorsOf,
  byIds,
  childrenOf,
  closestAcross,
  containsAcross,
  descendantsOf,
  isRendered,
  matches,
  parentOf,
} from "../tree.js";

/** @typedef {import("../reading/text.js").Words} Words */

export const TEXT_ENTRY = `textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=range], [type=file],
  [type=button], [type=submit], [type=reset], [type=image])`;
export const ANY_FIELD = `input:not([type=hidden], [type=button], [type=submit], [type=reset], [type=image]), select,
  textarea, [contenteditable], [role=combobox], [role=checkbox], [role=switch], [role=radiogroup], [role=slider],
  [role=spinbutton], [aria-haspopup=listbox]`;
const NEVER_A_BOX = "form, fieldset, td, th, dialog, main, section, body, [role=dialog]";
const DEEPEST_BOX = 7;
const ONLY_A_SYMBOL = /^[×✕✖✗⨯▼▾▲▴⌄]$/;
const NO_COLOUR = "rgba(0, 0, 0, 0)";
/** Grey text with less contrast than this is a placeholder. */
const FAINT_CONTRAST = 3.2;

/** Whether this is a field that a person can reach, and not one that a widget keeps for its form. @param {AnyElement} element */
export function isRealField(element) {
  if (!matches(element, ANY_FIELD) || !isRendered(element)) return false;
  if (matches(element, "[aria-hidden=true], [contenteditable=false]")) return false;
  // A widget's input is often transparent, and still in use. A list that cannot be seen is not.
  const mayBeUnseen = element.tabIndex >= 0 && element.localName !== "select";
  return mayBeUnseen || !hidesItself(element);
}

/** @param {AnyElement} field */
export function offersAList(field) {
  const completes = "input:is([aria-autocomplete=list], [aria-autocomplete=both])";
  return matches(field, `[role=combobox], [aria-haspopup=listbox], ${completes}`);
}

/** The nearest element that draws a frame around the field, short of its label and of any other field. @param {AnyElement} field @returns {AnyElement} */
export function boxOf(field) {
  const labels = [...labelsOf(field), ...byIds(field, "aria-labelledby")];
  const isOutsider = (/** @type {AnyElement} */ part) =>
    isRealField(part) && !containsAcross(field, part) && !containsAcross(part, field);
  let box = field;
  for (const parent of ancestorsOf(field, DEEPEST_BOX)) {
    if (drawsFrame(box) || matches(parent, NEVER_A_BOX) || descendantsOf(parent).some(isOutsider)) break;
    if (!drawsFrame(parent) && labels.some((label) => label !== field && containsAcross(parent, label))) break;
    box = parent;
  }
  return box;
}

/** The box with its wrappers of the same size, which hold the buttons that are laid over it. @param {AnyElement} field */
export function outerBoxOf(field) {
  let box = boxOf(field);
  const { width, height } = box.getBoundingClientRect();
  for (let parent; (parent = parentOf(box)) && !matches(parent, NEVER_A_BOX); box = parent) {
    const outer = parent.getBoundingClientRect();
    if (outer.width > width + 8 || outer.height > height + 8) break;
  }
  return box;
}

/** @param {AnyElement} element */
function drawsFrame(element) {
  const style = getComputedStyle(element);
  if (parseFloat(style.borderBottomWidth) > 0) return true;
  if (element.localName === "input") return false;
  if (style.boxShadow !== "none" || style.backgroundColor !== NO_COLOUR) return true;
  const hasUnderline = parseFloat(getComputedStyle(element, "::before").borderBottomWidth) > 0;
  return hasUnderline || childrenOf(element).some((child) => matches(child, "fieldset[aria-hidden]"));
}

/**
 * What a combobox shows in its box, apart from its input's own text: a chip for each choice, or plain text.
 * @param {AnyElement} field @returns {{chips: {text: string, element: AnyElement}[], text: string}}
 */
export function contentsOfBox(field) {
  const showsOwnText = field.localName !== "input" && wordsIn(field).length > 0;
  const box = showsOwnText ? field : boxOf(field);
  const apart = new Set([...labelsOf(field), ...byIds(field, "aria-controls"), ...byIds(field, "aria-describedby")]);
  const [{ top, bottom }, name] = [box.getBoundingClientRect(), squeeze(field.getAttribute("aria-label"))];
  const isNoPartOfTheValue = (/** @type {AnyElement} */ part) => {
    if (apart.has(part) || matches(part, "label, svg, [aria-hidden=true], [role=alert], [role=log]")) return true;
    // A floating label lies in the box, and may be tied to its field only by saying the same.
    const isFloating = () => getComputedStyle(part).position === "absolute";
    if (name && squeeze(part.textContent) === name && isFloating()) return true;
    // An open list and a hint hang outside the box, although they may be inside its element.
    const area = part.getBoundingClientRect();
    return area.height > 0 && (area.top >= bottom - 2 || area.bottom <= top + 2);
  };
  const words = wordsIn(box, isNoPartOfTheValue).filter(({ text }) => !ONLY_A_SYMBOL.test(text));
  const chipOf = (/** @type {Words} */ { holder }) => {
    const found = closestAcross(holder, (part) => containsAcross(part, field) || looksLikeAChip(part));
    return found && !containsAcross(found, field) && !descendantsOf(found).some(isRealField) ? found : null;
  };
  const join = (/** @type {Words[]} */ runs) =>
    runs
      .map(({ text }) => text)
      .join(" ")
      .replaceAll(" ,", ",");
  const chips = [...Map.groupBy(words, chipOf)].flatMap(([element, runs]) =>
    element && element.getBoundingClientRect().height < bottom - top - 2 ? [{ element, text: join(runs) }] : [],
  );
  return { chips, text: join(words.filter((run) => !isPlaceholder(run, field))) };
}

/** @param {AnyElement} part */
function looksLikeAChip(part) {
  const style = getComputedStyle(part);
  return style.backgroundColor !== NO_COLOUR || parseFloat(style.borderTopWidth) > 0;
}

/** @param {Words} words @param {AnyElement} field */
function isPlaceholder({ text, holder }, field) {
  if (text === field.getAttribute("placeholder") || text === field.getAttribute("aria-placeholder")) return true;
  const mark = "[data-placeholder=''], [data-placeholder=true]";
  if (matches(holder, mark) || matches(field, mark)) return true;
  // A real value is dimmed too while its field is disabled or its list is open.
  return !matches(field, ":disabled, [aria-disabled=true], [aria-expanded=true]") && isFaintGrey(holder);
}

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let paintingPixel;

/** Colours come in many notations and may be translucent, so a canvas of one pixel mixes them. @param {AnyElement} holder */
function isFaintGrey(holder) {
  const pixel = (paintingPixel ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  ));
  const paint = (/** @type {string[]} */ colours, opacity = 1) => {
    pixel.globalAlpha = opacity;
    for (pixel.fillStyle of colours) pixel.fillRect(0, 0, 1, 1);
    return [...pixel.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  const backgrounds = [holder, ...ancestorsOf(holder)].reverse().map((part) => getComputedStyle(part).backgroundColor);
  const style = getComputedStyle(holder);
  const paper = paint(["white", ...backgrounds]);
  const ink = paint([style.color], Number(style.opacity));
  const [darker, lighter] = [paper, ink].map(([, green]) => (green / 255) ** 2.2 + 0.05).sort((a, b) => a - b);
  return lighter / darker < FAINT_CONTRAST && Math.max(...ink) - Math.min(...ink) < 40;
}

/** The buttons and bare icons in `root`, outermost only, with what each is called. @param {AnyElement} root @returns {{element: AnyElement, name: string}[]} */
export function buttonsIn(root) {
  return childrenOf(root).flatMap((part) => {
    if (!part.checkVisibility() && !isRendered(part)) return [];
    if (matches(part, "[role=listbox], [role=option], select") && part.querySelectorAll("*").length > 8) return [];
    const text = textOf(part, { limit: 40, takesUnseen: true });
    const isSymbol = ONLY_A_SYMBOL.test(text) && childrenOf(part).length === 0;
    const isButton = matches(part, "button, a, svg, i, [role=button]") && !holdsWords(part);
    if (!isSymbol && !isButton) return buttonsIn(part);
    return [{ element: part, name: squeeze(`${nameOf(part, "button")} ${text}`) }];
  });
}

/** @param {AnyElement} part */
function holdsWords(part) {
  return wordsIn(part).some(({ text }) => !ONLY_A_SYMBOL.test(text) && !/^(x|clear|remove)$/i.test(text));
}
