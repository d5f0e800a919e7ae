// What one element adds to the facts that `gather.js` collects: a control, a cell, a structure, or only its text.

import { nameOfZone } from "../drag/things.js";
import { fileNamesIn, fileStatesOf, standInFor, takesFiles } from "../fields/files.js";
import { shownValue } from "../fields/value.js";
import { noteFirstValue } from "../forms.js";
import { isWorkedByCell, sizeOf } from "../grids.js";
import { labelOf } from "./labels.js";
import { inColumns } from "../seeing/layout.js";
import { clueTo, generatedBy, iconText, levelOf } from "./marks.js";
import { nameOf } from "./names.js";
import { isSecretField } from "../privacy.js";
import { numberOf } from "../refs.js";
import { CHECKED_ROLES, FIELD_ROLES, roleOf, statesOf } from "./roles.js";
import { beginsPrivate, isWithheld } from "../scope.js";
import { hasTwin, isBackdrop, isClickable, isOperable, isPlaced, labelStandingInFor } from "../seeing/surroundings.js";
import { squeeze } from "./text.js";
import { all, matches, one } from "../tree.js";

/**
 * @typedef {Facts.Part} Part
 * @typedef {Facts.Fact} Fact
 * @typedef {import("../seeing/surroundings.js").Surroundings} Surroundings
 * @typedef {ReturnType<typeof import("../seeing/surroundings.js").surroundingsOf>} OwnSurroundings
 */

const MOST_FACTS_IN_AN_ITEM = 12;
const AIMABLE_STRUCTURE = /^(dialog|alertdialog|menu|table|grid|treegrid|tree)$/;
/** Roles whose name is their own text, which the pass collects anyway. Unseen text must not get into these. */
const NAMED_BY_TEXT = /^(heading|tooltip|row|listitem)$/;
const MAY_HAVE_MARKS = /^(listitem|link|status|heading|.*cell|.*header)$/;
const A_NUMBER = /^\s*[^\p{L}\d]{0,3}\d[\d\s.,'’]{0,20}\S{0,3}\s*$/u;
/** A cell that holds one of these lays out a part of the page, and is not a value in a row. */
const LAYOUT_ROLES = /^(table|grid|form|heading|navigation|main|iframe)$/;

/** Collects the facts inside one element. Text is kept back until its run ends, so that a sentence stays whole. */
export class Content {
  /** @type {Fact[]} */
  facts = [];
  /** @type {import("../seeing/layout.js").Cell[] | undefined} */
  cells;
  controls = 0;
  text = "";
  /** @type {AnyElement | undefined} */
  holder;

  /** @param {string} text @param {AnyElement} holder */
  addText(text, holder) {
    this.text += text;
    this.holder ??= holder;
  }

  endRun() {
    const text = this.holder && squeeze(this.text);
    if (text && this.holder) this.facts.push([text, numberOf(this.holder)]);
    [this.text, this.holder] = ["", undefined];
  }

  /** @param {Part} part @param {number} controls how many it is or holds */
  add(part, controls) {
    this.endRun();
    this.facts.push(part);
    this.controls += controls;
  }

  /** Take over what was found in a mere wrapper. @param {Content} inner */
  absorb(inner) {
    if (inner.facts.length) this.endRun();
    for (const fact of inner.facts) this.facts.push(fact);
    if (inner.cells) (this.cells ??= []).push(...inner.cells);
    this.controls += inner.controls;
    this.text += inner.text;
    this.holder ??= inner.holder;
  }
}

/**
 * Add what CSS draws around an element's text, or through it. Asking for that is slow, so it is done only where it can
 * change the meaning: on a short number, on an item of a list, and on an element that has no text at all.
 * @param {AnyElement} element @param {string} role @param {Content} inner @param {OwnSurroundings} around
 */
export function addMarks(element, role, inner, around) {
  if (inner.facts.length || around.isFaded || around.isHidden || (role && !MAY_HAVE_MARKS.test(role))) return;
  const hasOwnText = inner.holder === element;
  if (hasOwnText && around.style?.textDecorationLine.includes("line-through"))
    inner.text = ` ~~${inner.text.trim()}~~ `;
  if (inner.holder && role !== "listitem" && !A_NUMBER.test(inner.text)) return;
  const [before, after] = [generatedBy(element, "::before"), generatedBy(element, "::after")];
  // A dash is a minus before a number, and says "none" by itself. Before words it is only a bullet.
  if ((!before && !after) || (/^\W*[-–]\W*$/.test(before) && /^\s*\p{L}/u.test(inner.text))) return;
  if (!inner.holder && !isPlaced(element, around)) return;
  inner.text = before + inner.text.trim() + after;
  inner.holder ??= element;
}

/** @param {AnyElement} element @param {Content} inner @param {OwnSurroundings} around */
export function addIcon(element, inner, around) {
  const text = around.isFaded || around.isHidden ? "" : iconText(element, false);
  if (text && isPlaced(element, around)) inner.addText(text, element);
}

/** What the pictures say in a cell that has no text. @param {AnyElement} cell */
function picturesIn(cell) {
  const pictures = all(cell, "*").filter(
    (part) => part.localName === "svg" || (!part.ownerSVGElement && !part.firstElementChild),
  );
  return squeeze(
    pictures
      .filter((part) => !isWithheld(part))
      .map((part) => iconText(part, true))
      .join(""),
  );
}

/** A checkbox with `display: none` is never visited, and yet its label operates it. @param {AnyElement} label @param {Content} out @param {OwnSurroundings} around */
export function addHiddenControl(label, out, around) {
  const { control } = label;
  if (!control || control.checkVisibility() || labelStandingInFor(control) !== label || isWithheld(control)) return;
  if (!around.isFaded && isPlaced(label, around) && !standInFor(control))
    out.add(partOf(control, roleOf(control), around), 1);
}

/** @param {AnyElement} element @param {string} role @param {Content} inner @param {Content} out @param {OwnSurroundings} around @param {Surroundings} outer */
export function addControl(element, role, inner, out, around, outer) {
  if (!inner.facts.length && (!isOperable(element, role, around, outer) || standInFor(element))) return;
  const part = partOf(element, role, around);
  if (part.element && inner.facts.length) part.children = inner.facts.filter((fact) => standsApart(fact, part));
  if (around.drag) part.states?.push(around.drag);
  if (around.scrolls && !matches(element, "select, textarea")) part.states?.push("scrollable");
  out.add(part, 1 + inner.controls);
}

/** Whether something inside a control is more than a piece of it. @param {Fact} fact @param {Part} control */
function standsApart(fact, control) {
  // The segments of a date, and the input and the chips of a list, make one value.
  const isOneValue = control.role === "group" || control.role === "combobox";
  // The icon of a file button must not pass for the name of its file.
  if (Array.isArray(fact)) return !control.states?.includes("file") && (!isOneValue || !control.value);
  if (isOneValue) return fact.role === "button" || fact.role === "listbox";
  return fact.role === "img" ? !control.name : !(CHECKED_ROLES.has(control.role) && CHECKED_ROLES.has(fact.role));
}

/** @param {AnyElement} element @param {string} role @param {Surroundings} around @returns {Part} */
function partOf(element, role, around) {
  const name = labelOf(element, role);
  const holdsValue = FIELD_ROLES.has(role) || role === "group";
  if ((holdsValue || element.type === "file") && (beginsPrivate(element) || isSecretField(element, name))) {
    return { role, name, states: ["private"] };
  }
  const states = statesOf(element, role);
  if (around.isDisabled || matches(element, ":disabled")) states.push("disabled");
  /** @type {Part} */
  const part = { role, name, element: numberOf(element), states };
  if (!holdsValue && !element.textContent?.trim() && !nameOf(element, role)) states.push(...iconOf(element));
  if (!holdsValue) return takesFiles(element, role) ? withFiles(part, element) : part;

  part.value = shownValue(element, role);
  noteFirstValue(element, part.value);
  const hint = squeeze(element.getAttribute("placeholder"));
  if (hint && hint !== name && !part.value) states.push(`placeholder=${hint}`);
  if (element.localName === "select") {
    const offered = [...element.options].filter((option) => !option.hidden && !option.disabled && !isWithheld(option));
    part.options = offered.map((option) => squeeze(option.label));
  }
  return part;
}

/** @param {Part} part @param {AnyElement} element */
function withFiles(part, element) {
  return Object.assign(part, {
    states: [...(part.states ?? []), ...fileStatesOf(element)],
    value: fileNamesIn(element),
  });
}

/** Nothing names this control, so the class of its picture, such as "icon-trash", is the only clue. @param {AnyElement} element */
function iconOf(element) {
  const clue = clueTo(one(element, "i, svg, img, span") ?? element);
  return clue ? [`icon=${clue}`] : [];
}

/** A cell gives its row a piece of text, and its controls go beneath the row. @param {AnyElement} element @param {string} role @param {Content} inner @param {Content} out @param {OwnSurroundings} around @param {Surroundings} outer */
export function addCell(element, role, inner, out, around, outer) {
  out.endRun();
  if (inner.facts.some((fact) => !Array.isArray(fact) && LAYOUT_ROLES.test(fact.role))) {
    (out.cells ??= []).push({ text: "", element });
    return out.absorb(inner);
  }
  const texts = [];
  for (const fact of inner.facts) {
    if (Array.isArray(fact)) texts.push(fact[0]);
    else if (fact.role === "img") texts.push(fact.name ?? "");
    else if (fact.role === "progressbar" || fact.role === "meter") texts.push(String(fact.value ?? fact.name));
    else {
      if (fact.role === "link" || fact.role === "generic") texts.push(textIn(fact));
      out.facts.push(fact);
    }
  }
  const isBlank = !inner.facts.length && element.firstElementChild && !around.isFaded && !around.isHidden;
  const text = isBlank ? picturesIn(element) : texts.join(" ").trim();
  const sort = element.getAttribute("aria-sort");
  (out.cells ??= []).push({ text: sort && sort !== "none" ? `${text} (sorted ${sort})` : text, element });
  out.controls += inner.controls;
  const hasOwnText = inner.facts.some(Array.isArray);
  if (hasOwnText && isClickable(element, role, around, outer, inner)) {
    const states = around.isDisabled ? ["disabled"] : statesOf(element, role);
    out.add({ role: "generic", name: text, element: numberOf(element), states }, 1);
  }
}

/** @param {Fact} fact @returns {string} */
function textIn(fact) {
  return Array.isArray(fact) ? fact[0] : (fact.children?.map(textIn).join(" ") ?? "");
}

/**
 * Add an element that is neither a control nor a cell. Gives false if it is a mere wrapper.
 * @param {AnyElement} element @param {string} role @param {Content} inner @param {Content} out @param {OwnSurroundings} around @param {Surroundings} outer
 * @param {import("../seeing/layout.js").Spans} spans
 */
export function addStructure(element, role, inner, out, around, outer, spans) {
  const cells = role === "row" && inner.cells ? inColumns(element, inner.cells, spans) : undefined;
  const isEmpty = !inner.facts.length && !inner.holder && !inner.cells?.some((cell) => cell.text);
  const isForFiles = !role && !outer.control && takesFiles(element, role) && element.localName !== "label";
  const invitesClick = isForFiles || isClickable(element, role, around, outer, inner);
  if (isEmpty) {
    const standsAlone =
      (invitesClick && !isBackdrop(element)) ||
      around.drag ||
      element.localName === "canvas" ||
      /^(img|meter|progressbar)$/.test(role);
    if (!standsAlone || around.isFaded || !isPlaced(element, around)) return false;
    if (!invitesClick && element.closest("[aria-hidden=true]")) return false;
  }
  if (invitesClick && !/^(row|listitem|heading|article)$/.test(role)) role = "generic";
  role ||= around.drag ? (around.drag === "draggable" ? "listitem" : "list") : roleByShape(element, inner, around);
  if (!role) return false;

  inner.endRun();
  /** @type {Part} */
  const part = { role, cells: cells ?? inner.cells?.map((cell) => cell.text), children: inner.facts };
  if (!NAMED_BY_TEXT.test(role)) part.name = isEmpty ? labelOf(element, role) : nameOf(element, role);
  if (around.drag === "takes drops") part.name = nameOfZone(element);
  if (role === "img" && !part.name) return false;
  if (role === "meter" || role === "progressbar") part.value = squeeze(levelOf(element)) || null;
  const isAimable = AIMABLE_STRUCTURE.test(role) || (role === "row" && isWorkedByCell(element));
  if (invitesClick || around.scrolls || around.drag || isAimable) part.element = numberOf(element);
  else if (/^(row|listitem|heading|img)$/.test(role)) part.holder = numberOf(element);
  const states = (part.states = part.element || role === "row" ? statesOf(element, role) : []);
  if (invitesClick && around.isDisabled) states.push("disabled");
  if (invitesClick && isEmpty && !part.name) states.push(...iconOf(element));
  if (around.scrolls) states.push("scrollable");
  if (around.drag) states.push(around.drag);
  if (/(table|grid)$/.test(role)) states.push(...sizeOf(element));
  if (role === "canvas") states.push("out of reach");
  if (role.endsWith("dialog") && matches(element, ":modal, [aria-modal=true]")) states.push("modal");
  out.add(isForFiles ? withFiles(part, element) : part, inner.controls + Number(invitesClick));
  return true;
}

/** The role that an element's shape gives it, where its markup gives none. @param {AnyElement} element @param {Content} inner @param {Surroundings} around */
function roleByShape(element, inner, around) {
  if (element.localName === "canvas") return "canvas";
  if (around.scrolls) return "group";
  // One of several like boxes, each with some text and its buttons, is a record in a list.
  const { facts } = inner;
  if (element.localName !== "div" || !inner.controls || facts.length > MOST_FACTS_IN_AN_ITEM) return "";
  const hasText = facts.some((fact) => Array.isArray(fact) || fact.role === "heading");
  const parts = /** @type {Part[]} */ (facts.filter((fact) => !Array.isArray(fact)));
  const isButton = (/** @type {Part} */ part) =>
    part.role === "generic" ? textIn(part) && part.children?.every(Array.isArray) : /^(button|link)$/.test(part.role);
  const hasButton = parts.some(isButton);
  const hasField = parts.some((part) => /^(textbox|combobox|listitem|group)$/.test(part.role));
  return hasText && hasButton && !hasField && hasTwin(element) ? "listitem" : "";
}
