// Rich-text editors. Most keep a model of their own and redraw from it, so they are offered each edit as an event first.

import { sendKey } from "../events.js";
import { beginsOff, beginsPrivate } from "../scope.js";
import { hasLegibleText, hidesItself } from "../sight.js";
import { childNodesOf, matches, windowOf } from "../tree.js";
import { sendInputEvent } from "./typing.js";

const DEEPEST_EDITOR_TEXT = 100;

/** The editor's text, with a line for each paragraph. @param {AnyElement} editor */
export function editorText(editor) {
  let text = "";
  const endLine = () => void (text += text && !text.endsWith("\n") ? "\n" : "");
  const visit = (
    /** @type {AnyElement} */ parent,
    /** @type {CSSStyleDeclaration} */ style,
    /** @type {number} */ depth,
  ) => {
    for (const node of depth < DEEPEST_EDITOR_TEXT ? childNodesOf(parent) : []) {
      if (node.nodeType === Node.TEXT_NODE && style.visibility === "visible" && hasLegibleText(style)) {
        text += /^(pre|break)/.test(style.whiteSpace) ? node.data : node.data.replace(/[ \t\n]+/g, " ");
      }
      if (node.nodeType !== Node.ELEMENT_NODE || beginsOff(node) || beginsPrivate(node)) continue;
      const own = getComputedStyle(node);
      const isPlaceholder = matches(node, "[contenteditable=false]") && own.pointerEvents === "none";
      if (own.display === "none" || isPlaceholder || hidesItself(node, own)) continue;
      const isBlock = !/^(inline|contents)/.test(own.display);
      if (node.localName === "br") text += "\n";
      if (isBlock) endLine();
      visit(node, own, depth + 1);
      if (isBlock) endLine();
    }
  };
  visit(editor, getComputedStyle(editor), 0);
  return text
    .replace(/[\u200b\ufeff]/g, "")
    .replaceAll("\u00a0", " ")
    .trim();
}

/** The editor's content with its formatting, in a copy that is not on the page. @param {AnyElement} editor */
export function copyOfEditor(editor) {
  const copy = editor.ownerDocument.createElement("div");
  for (const node of editor.childNodes) copy.append(node.cloneNode(true));
  return copy;
}

/** Delete what is selected. @param {AnyElement} editor */
export function eraseInEditor(editor) {
  sendKey(editor, "Backspace", {}, () => {
    if (sendInputEvent(editor, "beforeinput", "")) editor.ownerDocument.execCommand("delete");
  });
}

/** Offer text to the editor as a paste. Gives whether the editor took charge of it. @param {AnyElement} editor @param {string} text @param {AnyElement} [formatted] */
export function pasteInEditor(editor, text, formatted) {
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
export function insertInEditor(editor, text) {
  if (sendInputEvent(editor, "beforeinput", text)) editor.ownerDocument.execCommand("insertText", false, text);
}

/** @param {AnyElement} editor @param {AnyElement} copy @param {string} text what the copy says */
export function replaceEditorContent(editor, copy, text) {
  // An editor that takes charge of typing has a model of its own, which would know nothing of nodes put in by us.
  if (!sendInputEvent(editor, "beforeinput", text)) return;
  editor.replaceChildren(...copyOfEditor(copy).childNodes);
  sendInputEvent(editor, "input", editorText(editor));
}

/** How many empty paragraphs end the content. @param {AnyElement} editor or a copy of one */
export function countBlankEnd(editor) {
  const blocks = [...editor.children];
  const isFilled = (/** @type {Element} */ block) =>
    block.textContent?.trim() || !block.matches("p, div") || block.querySelector("img");
  const last = blocks.findLastIndex(isFilled);
  return last < 0 ? 0 : blocks.length - 1 - last;
}

/** @param {AnyElement} editor */
export function moveCaretToEnd(editor) {
  editor.ownerDocument.getSelection()?.collapse(editor.lastElementChild, 0);
}
