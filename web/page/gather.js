// One pass over the page, which gives the facts that `pagehand/page/outline.py` turns into an outline.
// The pass pauses whenever it has run for a while, so that a large page keeps answering its user.

import { itemDraggedBy, nameOfZone, takesItems } from "./drag/things.js";
import { codeEditorOf } from "./fields/code.js";
import { fileNamesIn, fileStatesOf, standInFor, takesFiles } from "./fields/files.js";
import { shownValue } from "./fields/value.js";
import { noteFirstValue } from "./forms.js";
import { isWorkedByCell, sizeOf } from "./grids.js";
import { labelOf } from "./labels.js";
import { childrenAsSeen, inColumns } from "./layout.js";
import { clueTo, generatedBy, iconText, levelOf } from "./marks.js";
import { nameOf } from "./names.js";
import { forgetPaint, noteIfCover } from "./paint.js";
import { isSecretField } from "./privacy.js";
import { numberOf } from "./refs.js";
import { CELL_ROLES, CHECKED_ROLES, FIELD_ROLES, isControl, isEditingHost, roleOf, statesOf } from "./roles.js";
import { beginsOff, beginsPrivate, isWithheld } from "./scope.js";
import {
  hasTwin,
  isBackdrop,
  isClickable,
  isOperable,
  isPlaced,
  isTextSeen,
  labelStandingInFor,
  surroundingsOf,
  surroundingsOfPage,
} from "./surroundings.js";
import { squeeze, TAGS_WITHOUT_TEXT, wordsOf } from "./text.js";
import { all, isElement, isRendered, matches, one, parentOf } from "./tree.js";
import { watch } from "./watch.js";

/**
 * @typedef {Facts.Part} Part
 * @typedef {Facts.Fact} Fact
 * @typedef {import("./surroundings.js").Surroundings} Surroundings
 * @typedef {ReturnType<typeof surroundingsOf>} OwnSurroundings
 * @typedef {object} Listener hears what each element holds, as `tables.js` does
 * @property {(element: AnyElement) => boolean} standsAlone whether its text is no part of the sentence around it
 * @property {(element: AnyElement, facts: Fact[], cellText?: string) => void} onRead
 */

const SLICE_MS = 30;
const MOST_ELEMENTS = 200_000;
const DEEPEST_ELEMENT = 250;
const MOST_FACTS_IN_AN_ITEM = 12;
const AIMABLE_STRUCTURE = /^(dialog|alertdialog|menu|table|grid|treegrid|tree)$/;
/** Roles whose name is their own text, which the pass collects anyway. Unseen text must not get into these. */
const NAMED_BY_TEXT = /^(heading|tooltip|row|listitem)$/;
const MAY_HAVE_MARKS = /^(listitem|link|status|heading|.*cell|.*header)$/;
const A_NUMBER = /^\s*[^\p{L}\d]{0,3}\d[\d\s.,'’]{0,20}\S{0,3}\s*$/u;
/** A cell that holds one of these lays out a part of the page, and is not a value in a row. */
const LAYOUT_ROLES = /^(table|grid|form|heading|navigation|main|iframe)$/;

/** Collects the facts inside one element. Text is kept back until its run ends, so that a sentence stays whole. */
class Content {
  /** @type {Fact[]} */
  facts = [];
  /** @type {import("./layout.js").Cell[] | undefined} */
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

class Pass {
  count = 0;
  pauseAt = 0;
  isCut = false;
  /** @type {Listener | undefined} */
  listener;
  /** @type {import("./layout.js").Spans} */
  spans = new Map();
  /** Each is noted by its handle, if it has one, and so before its own part is made. @type {Set<AnyElement | undefined>} */
  draggables = new Set();

  /** A box may cover text that comes before it, so the boxes are found first. @param {Document | ShadowRoot} root */
  *findCovers(root) {
    for (const [count, element] of all(root, "*").slice(0, MOST_ELEMENTS).entries()) {
      if (count % 256 === 255 && performance.now() > this.pauseAt) yield;
      noteIfCover(element);
    }
  }

  /** @param {AnyElement} root @param {Content} out */
  *read(root, out) {
    forgetPaint();
    yield* this.findCovers(root.ownerDocument);
    yield* this.visit(root, out, surroundingsAbove(root));
  }

  /** @param {AnyElement} element @param {Content} out @param {Surroundings} outer @returns {Generator<void>} */
  *visit(element, out, outer) {
    if (++this.count % 64 === 0 && performance.now() > this.pauseAt) yield;
    const tag = element.localName;
    if (TAGS_WITHOUT_TEXT.has(tag) || beginsOff(element)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none" || display === "") return;
    if (this.count > MOST_ELEMENTS || outer.depth > DEEPEST_ELEMENT) return void (this.isCut = true);

    const around = surroundingsOf(element, style, display, outer);
    const role = roleOf(element);
    if (beginsPrivate(element) && !matches(element, "input, select, textarea")) {
      return out.addText(" [private] ", /** @type {AnyElement} */ (parentOf(element) ?? element));
    }
    if (tag === "iframe" || tag === "frame") return yield* this.visitFrame(element, out, around);
    const isOperated = isControl(element, role);
    if (isOperated && role !== "radiogroup" && role !== "listbox") around.control = role;

    if (!outer.control) this.draggables.add(itemDraggedBy(element, around.cursor));
    const inner = new Content();
    if (tag === "label") addHiddenControl(element, inner, around);
    if (hasContent(element, style)) {
      if (element.shadowRoot) {
        watch(element.shadowRoot);
        yield* this.findCovers(element.shadowRoot);
      }
      for (const child of childrenAsSeen(element, style, display)) {
        if (isElement(child)) yield* this.visit(child, inner, around);
        else if (child.nodeType !== Node.TEXT_NODE) continue;
        else if (!/\S/.test(child.data)) inner.text += " ";
        else if (isTextSeen(child, element, around)) inner.addText(wordsOf(child, element), element);
      }
    }
    if (!around.control || around.control === "link") addMarks(element, role, inner, around);
    const isInSentence = (display === "contents" || display.startsWith("inline")) && tag !== "label" && tag !== "br";
    if (role || !isInSentence || this.listener?.standsAlone(element)) inner.endRun();

    around.drag = this.draggables.has(element) ? "draggable" : takesItems(element) ? "takes drops" : "";
    if (isOperated) addControl(element, role, inner, out, around, outer);
    else if (CELL_ROLES.has(role)) addCell(element, role, inner, out, around, outer);
    else if (!addStructure(element, role, inner, out, around, outer, this.spans)) {
      if (!inner.holder && !inner.facts.length && !around.control && !around.hasPointer)
        addIcon(element, inner, around);
      if (!isInSentence) out.endRun();
      if (isInSentence && display !== "inline") inner.text = ` ${inner.text} `;
      out.absorb(inner);
    }
    this.listener?.onRead(element, inner.facts, CELL_ROLES.has(role) ? out.cells?.at(-1)?.text : "");
  }

  /** @param {AnyElement} frame @param {Content} out @param {OwnSurroundings} around */
  *visitFrame(frame, out, around) {
    if (around.isFaded || !isPlaced(frame, around)) return;
    const page = frame.contentDocument;
    const inner = new Content();
    if (page?.documentElement) {
      watch(page);
      yield* this.findCovers(page);
      yield* this.visit(page.documentElement, inner, { ...surroundingsOfPage(page), depth: around.depth });
    }
    const states = page ? undefined : ["out of reach"];
    out.add({ role: "iframe", name: nameOf(frame), states, children: inner.facts }, inner.controls);
  }
}

/** Whether what is inside the element is page content, and not a field's value or a picture. @param {AnyElement} element @param {CSSStyleDeclaration} style */
function hasContent(element, style) {
  const tag = element.localName;
  if (tag === "select" || tag === "textarea" || isEditingHost(element) || codeEditorOf(element)) return false;
  if (tag === "svg") return element.querySelector("text, a, [role], foreignObject") !== null;
  return (element.firstChild || element.shadowRoot || tag === "slot") && style.contentVisibility !== "hidden";
}

/**
 * Add what CSS draws around an element's text, or through it. Asking for that is slow, so it is done only where it can
 * change the meaning: on a short number, on an item of a list, and on an element that has no text at all.
 * @param {AnyElement} element @param {string} role @param {Content} inner @param {OwnSurroundings} around
 */
function addMarks(element, role, inner, around) {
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
function addIcon(element, inner, around) {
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
function addHiddenControl(label, out, around) {
  const { control } = label;
  if (!control || control.checkVisibility() || labelStandingInFor(control) !== label || isWithheld(control)) return;
  if (!around.isFaded && isPlaced(label, around) && !standInFor(control))
    out.add(partOf(control, roleOf(control), around), 1);
}

/** @param {AnyElement} element @param {string} role @param {Content} inner @param {Content} out @param {OwnSurroundings} around @param {Surroundings} outer */
function addControl(element, role, inner, out, around, outer) {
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
function addCell(element, role, inner, out, around, outer) {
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
 * @param {import("./layout.js").Spans} spans
 */
function addStructure(element, role, inner, out, around, outer, spans) {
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

/** The surroundings that an element's ancestors give it. @param {AnyElement} element @returns {Surroundings} */
function surroundingsAbove(element) {
  const parent = element.localName === "html" ? null : parentOf(element);
  if (!parent) return surroundingsOfPage(element.ownerDocument);
  const style = getComputedStyle(parent);
  return surroundingsOf(parent, style, style.display, surroundingsAbove(parent));
}

/**
 * Begin a pass over the page in scope, or over one element of it. Gives a function that continues the pass for a
 * while, and gives nothing until it gives the snapshot.
 * @param {AnyElement} root @param {Listener} [listener]
 */
export function beginGathering(root, listener) {
  const [pass, content] = [Object.assign(new Pass(), { listener }), new Content()];
  const parent = parentOf(root);
  const isReadable = !parent || (isRendered(parent) && !isWithheld(parent));
  const visiting = isReadable ? pass.read(root, content) : [].values();
  return () => {
    pass.pauseAt = performance.now() + SLICE_MS;
    if (!visiting.next().done) return null;
    content.endRun();
    return { facts: content.facts, isCut: pass.isCut };
  };
}
