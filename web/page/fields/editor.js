// Rich-text editors. Most keep a model of their own and redraw from it, so they are offered each edit as an event first.
// Each function that edits gives whether the editor took charge of it.

import { sendKey } from "../acting/events.js";
import { numberOf } from "../refs.js";
import { isRichEditor } from "../reading/roles.js";
import { childrenOf, one, windowOf } from "../tree.js";
import { blocksOf } from "./document.js";
import { markdownOf } from "./markdown.js";
import { sendInputEvent } from "./typing.js";

/** Python knows a copy only by its number, so the copies live as long as their editor. @type {WeakMap<AnyElement, AnyElement[]>} */
const copies = new WeakMap();

/** Markdown, or plain lines for a text box that takes no formatting. @param {AnyElement} editor */
export function editorText(editor) {
  const blocks = blocksOf(editor);
  if (isRichEditor(editor)) return markdownOf(blocks);
  const lines = blocks.map(({ runs }) => runs.map(({ text }) => text).join(""));
  return lines.join("\n").trim();
}

/** @param {AnyElement} editor @returns {Facts.Block[]} */
export function documentOf(editor) {
  const blocks = isRichEditor(editor) ? blocksOf(editor) : [];
  return blocks.map((block) => ({ ...block, element: undefined, spans: undefined }));
}

/** @param {AnyElement} editor @param {number[]} from @param {number[]} to each a block, and a count of its characters */
export function selectIn(editor, from, to) {
  const blocks = blocksOf(editor);
  /** @returns {[Node, number]} */
  const pointAt = (/** @type {number[]} */ [block, offset], /** @type {boolean} */ leansRight) => {
    const { spans, element } = blocks[block];
    return (leansRight ? spans[offset]?.[0] : undefined) ?? spans[offset - 1]?.[1] ?? spans[0]?.[0] ?? [element, 0];
  };
  const page = editor.ownerDocument;
  page.getSelection()?.setBaseAndExtent(...pointAt(from, String(from) !== String(to)), ...pointAt(to, false));
  // The browser reports a new selection only with its next frame, and a tab in the background draws none.
  page.dispatchEvent(new Event("selectionchange"));
}

/** @param {AnyElement} editor @param {string} inputType @param {string} [data] */
function offerInput(editor, inputType, data) {
  const { InputEvent, StaticRange } = windowOf(editor);
  const selection = editor.ownerDocument.getSelection();
  const targetRanges = selection?.rangeCount ? [new StaticRange(selection.getRangeAt(0))] : [];
  const details = { inputType, data, targetRanges, bubbles: true, cancelable: true, composed: true };
  return !editor.dispatchEvent(new InputEvent("beforeinput", details));
}

/** Delete what is selected or, at a caret, the break that follows it. @param {AnyElement} editor */
export function eraseInEditor(editor) {
  const isForward = editor.ownerDocument.getSelection()?.isCollapsed;
  let isTaken = true;
  sendKey(editor, isForward ? "Delete" : "Backspace", {}, () => {
    isTaken = offerInput(editor, isForward ? "deleteContentForward" : "deleteContentBackward");
    if (!isTaken) editNatively(editor, isForward ? "forwardDelete" : "delete", "");
  });
  return isTaken;
}

/** @param {AnyElement} editor @param {string} text @param {string} html the same with its formatting, or "" */
export function pasteInEditor(editor, text, html) {
  const { ClipboardEvent, DataTransfer } = windowOf(editor);
  const event = new ClipboardEvent("paste", { bubbles: true, cancelable: true, composed: true });
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  if (html) clipboardData.setData("text/html", html);
  // Firefox ignores the clipboard that the constructor is given.
  Object.defineProperty(event, "clipboardData", { value: clipboardData });
  if (!editor.dispatchEvent(event) || offerInput(editor, "insertText", text)) return true;
  editNatively(editor, html ? "insertHTML" : "insertText", html || text);
  return false;
}

/** Let the browser make an edit, without the side effects that it has on the markup. @param {AnyElement} editor @param {string} command @param {string} content */
function editNatively(editor, command, content) {
  const page = editor.ownerDocument;
  const isEmpty = (/** @type {AnyElement} */ part) => !part.textContent && !one(part, "img, hr, table");
  const caret = page.getSelection()?.anchorNode ?? null;
  const empty = childrenOf(editor).find((part) => isEmpty(part) && (part.contains(caret) || isEmpty(editor)));
  // The browser nests pasted blocks in an empty one, or leaves it behind.
  if (empty && /^<(?!span)/.test(content) && command === "insertHTML") {
    empty.replaceWith(page.createRange().createContextualFragment(content));
  } else if (empty?.nextElementSibling && command === "forwardDelete") empty.remove();
  else page.execCommand(command, false, content);
  sendInputEvent(editor, "input", content && editor.innerText);
}

/**
 * The browser turns the spaces beside an edit into ones that do not break, also when an editor has it make the edit.
 * This turns back each one between two words, unless `copy` has it beside one of them. Gives whether it found any.
 * @param {AnyElement} editor @param {AnyElement} copy
 */
export function mendSpaces(editor, copy) {
  const [before, selection] = [copy.textContent ?? "", editor.ownerDocument.getSelection()];
  let hasFound = false;
  for (const { runs, spans } of blocksOf(editor)) {
    const text = runs.map((run) => run.text).join("");
    let place = 0;
    const words = text.split(" ");
    words.slice(0, -1).forEach((left, index) => {
      place += [...left].length + 1;
      const [right, [[node, offset]]] = [words[index + 1], spans[place - 1]];
      if (node.nodeValue?.[offset] !== "\u00a0" || !/\S$/.test(left) || !/^\S/.test(right)) return;
      if (before.includes(`${left}\u00a0`) || before.includes(`\u00a0${right}`)) return;
      /** @type {Text} */ (node).replaceData(offset, 1, " ");
      // An editor may judge the spaces around a caret again with each input, so there is no caret just then.
      selection?.setBaseAndExtent(node, offset, node, offset + 1);
      hasFound = true;
    });
  }
  if (!hasFound) return false;
  sendInputEvent(editor, "input", editor.innerText);
  if (selection?.rangeCount) selection.collapseToEnd();
  return true;
}

/** Press the keys for the editor's own Undo or Redo. @param {AnyElement} editor @param {boolean} isRedo */
export function stepThroughHistory(editor, isRedo) {
  const command = /Mac|iP/.test(navigator.platform) ? { metaKey: true } : { ctrlKey: true };
  sendKey(editor, "z", { ...command, shiftKey: isRedo }, () =>
    offerInput(editor, isRedo ? "historyRedo" : "historyUndo"),
  );
}

/** @param {AnyElement} editor */
export function copyEditor(editor) {
  const [fresh, earlier] = [editor.ownerDocument.createElement("div"), copies.get(editor) ?? []];
  fresh.append(...clonesOfContent(editor));
  const copy = earlier.find((other) => other.isEqualNode(fresh)) ?? fresh;
  if (copy === fresh) copies.set(editor, [...earlier, copy]);
  return numberOf(copy);
}

/** @param {AnyElement} editor @param {AnyElement} copy */
export function restoreEditor(editor, copy) {
  editor.replaceChildren(...clonesOfContent(copy));
  sendInputEvent(editor, "input", editor.innerText);
}

/** @param {AnyElement} holder */
function clonesOfContent(holder) {
  return [...holder.childNodes].map((node) => node.cloneNode(true));
}
