// Rich-text editors. Most keep a model of their own and redraw from it, so they are offered each edit as an event first.

import { sendKey } from "../events.js";
import { numberOf } from "../refs.js";
import { walkText } from "../text.js";
import { childrenOf, matches, one, windowOf } from "../tree.js";
import { sendInputEvent } from "./typing.js";

/** Python knows a copy only by its number, so the copies live as long as their editor. @type {WeakMap<AnyElement, AnyElement[]>} */
const copies = new WeakMap();

/** The editor's text, with a line for each paragraph. @param {AnyElement} editor */
export function editorText(editor) {
  let text = "";
  const endBlock = (/** @type {AnyElement} */ _, /** @type {string} */ display) =>
    (text += text && !text.endsWith("\n") && !/^(inline|contents)/.test(display) ? "\n" : "");
  walkText(editor, {
    // A placeholder cannot be edited, and lets the pointer through.
    skips: (part) => matches(part, "[contenteditable=false]") && getComputedStyle(part).pointerEvents === "none",
    onText: (run, _, style) => (text += /^(pre|break)/.test(style.whiteSpace) ? run : run.replace(/[ \t\n]+/g, " ")),
    onEnter: (part, display) => (part.localName === "br" ? (text += "\n") : endBlock(part, display)),
    onLeave: endBlock,
  });
  return text
    .replace(/[\u200b\ufeff]/g, "")
    .replaceAll("\u00a0", " ")
    .trim();
}

/** @param {AnyElement} editor @returns {Facts.EditorCopy} */
export function copyEditor(editor) {
  const [fresh, earlier] = [editor.ownerDocument.createElement("div"), copies.get(editor) ?? []];
  fresh.append(...clonesOfContent(editor));
  const copy = earlier.find((other) => other.isEqualNode(fresh)) ?? fresh;
  if (copy === fresh) copies.set(editor, [...earlier, copy]);
  const isFilled = (/** @type {AnyElement} */ block) =>
    block.textContent?.trim() || !matches(block, "p, div") || one(block, "img");
  const blankEnd = Math.max(childrenOf(copy).reverse().findIndex(isFilled), 0);
  return { element: numberOf(copy), hasEmbeds: one(copy, "img, table, hr") !== null, blankEnd };
}

/** @param {AnyElement} holder */
function clonesOfContent(holder) {
  return [...holder.childNodes].map((node) => node.cloneNode(true));
}

/** Delete what is selected. @param {AnyElement} editor */
export function eraseInEditor(editor) {
  sendKey(editor, "Backspace", {}, () => {
    if (sendInputEvent(editor, "beforeinput", "")) editor.ownerDocument.execCommand("delete");
  });
}

/** Offer text to the editor as a paste. Gives whether the editor took charge of it. @param {AnyElement} editor @param {string} text @param {AnyElement} [formatted] */
function offerPaste(editor, text, formatted) {
  const { ClipboardEvent, DataTransfer } = windowOf(editor);
  const event = new ClipboardEvent("paste", { bubbles: true, cancelable: true, composed: true });
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  if (formatted) clipboardData.setData("text/html", formatted.getHTML());
  // Firefox ignores the clipboard that the constructor is given.
  Object.defineProperty(event, "clipboardData", { value: clipboardData });
  return !editor.dispatchEvent(event);
}

/** @param {AnyElement} editor @param {string} text */
export function pasteInEditor(editor, text) {
  if (offerPaste(editor, text) || !sendInputEvent(editor, "beforeinput", text)) return;
  editor.ownerDocument.execCommand("insertText", false, text);
}

/** @param {AnyElement} editor @param {AnyElement} copy @param {string} text what the copy says */
export function restoreEditor(editor, copy, text) {
  // An editor that takes charge of typing has a model of its own, which would know nothing of nodes put in by us.
  if (offerPaste(editor, text, copy) || !sendInputEvent(editor, "beforeinput", text)) return;
  editor.replaceChildren(...clonesOfContent(copy));
  sendInputEvent(editor, "input", editorText(editor));
}
