// One pass over the page, which gives the facts that `pagehand/page/reading/outline.py` turns into an outline.
// The pass pauses whenever it has run for a while, so that a large page keeps answering its user.

import { addCell, addControl, addHiddenControl, addIcon, addMarks, addStructure, Content } from "./content.js";
import { itemDraggedBy, takesItems } from "../drag/things.js";
import { codeEditorOf } from "../fields/code.js";
import { childrenAsSeen } from "../seeing/layout.js";
import { nameOf } from "./names.js";
import { forgetPaint, noteIfCover } from "../seeing/paint.js";
import { CELL_ROLES, isControl, isEditingHost, roleOf } from "./roles.js";
import { beginsOff, beginsPrivate, isWithheld } from "../scope.js";
import { isPlaced, isTextSeen, surroundingsOf, surroundingsOfPage } from "../seeing/surroundings.js";
import { TAGS_WITHOUT_TEXT, wordsOf } from "./text.js";
import { all, isElement, isRendered, matches, parentOf } from "../tree.js";
import { watch } from "../watch.js";

/**
 * @typedef {Facts.Fact} Fact
 * @typedef {import("../seeing/surroundings.js").Surroundings} Surroundings
 * @typedef {ReturnType<typeof surroundingsOf>} OwnSurroundings
 * @typedef {object} Listener hears what each element holds, as `tables.js` does
 * @property {(element: AnyElement) => boolean} standsAlone whether its text is no part of the sentence around it
 * @property {(element: AnyElement, facts: Fact[], cellText?: string) => void} onRead
 */

const SLICE_MS = 30;
const MOST_ELEMENTS = 200_000;
const DEEPEST_ELEMENT = 250;

class Pass {
  count = 0;
  pauseAt = 0;
  isCut = false;
  /** @type {Listener | undefined} */
  listener;
  /** @type {import("../seeing/layout.js").Spans} */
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
