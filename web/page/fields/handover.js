// Hands files to a page, with the events that choosing or dropping them causes. `pagehand/page/fill/files.py` decides.

import { clickOn } from "../acting/events.js";
import { isWithheld } from "../scope.js";
import { all, matches, windowOf } from "../tree.js";
import { fileInputOf, isFileInput, openedBy } from "./files.js";

const PREVIEW = '[src^="blob:"], [src^="data:"], [style*="blob:"], [style*="data:"]';

/** Those that are to be handed over next. @type {{name: string, type: string, bytes: Uint8Array<ArrayBuffer>}[]} */
let held = [];
/** The control that we have pressed in order to answer its chooser. @type {AnyElement | undefined} */
let pressed;
/** What each input held before each time that we set it. @type {WeakMap<AnyElement, File[][]>} */
const earlierFiles = new WeakMap();

/** @param {string} name @param {string} type @param {Uint8Array<ArrayBuffer>} bytes */
export function holdFile(name, type, bytes) {
  held.push({ name, type, bytes });
}

/** A page knows a `File` by its own window's class. @param {AnyElement} element @param {File[]} [files] */
function transferFor(element, files) {
  const view = windowOf(element);
  const transfer = new view.DataTransfer();
  files ??= held.splice(0).map(({ name, type, bytes }) => new view.File([bytes], name, { type }));
  for (const file of files) transfer.items.add(file);
  return transfer;
}

/** @param {AnyElement} element @returns {Facts.FileField | null} */
export function describeFileField(element) {
  const input = fileInputOf(element);
  if (!input) return null;
  return {
    accept: input.accept,
    isMultiple: input.multiple,
    isFolder: input.webkitdirectory === true,
    isDisabled: matches(input, ":disabled"),
    isWithheld: isWithheld(input),
    wasOpened: openedBy.has(element),
  };
}

/** @param {AnyElement} element */
export function openChooser(element) {
  openedBy.delete((pressed = element));
  clickOn(element, "click");
}

/** @param {AnyElement} element */
export function cancelChooser(element) {
  [pressed, held] = [undefined, []];
  openedBy.get(element)?.dispatchEvent(new Event("cancel", { bubbles: true }));
}

/**
 * Note that the page is opening an input's chooser. Gives "answered" if we are waiting for one, and then the browser
 * must not show it.
 * @param {AnyElement} input @param {AnyElement | undefined} target that of the present step
 */
export function noteChooser(input, target) {
  if (!isFileInput(input)) return undefined;
  const opener = pressed ?? target;
  if (opener && opener !== input) openedBy.set(opener, input);
  return pressed ? "answered" : "shown";
}

/** @param {AnyElement} element @param {number | null} earlier */
export function chooseFiles(element, earlier) {
  const input = /** @type {AnyElement} */ (fileInputOf(element));
  const history = earlierFiles.get(input) ?? [];
  earlierFiles.set(input, history);
  const position = history.push([...input.files]) - 1;
  pressed = undefined;
  input.files = transferFor(input, earlier === null ? undefined : history[earlier]).files;
  const view = windowOf(input);
  input.dispatchEvent(new view.Event("input", { bubbles: true, composed: true }));
  input.dispatchEvent(new view.Event("change", { bubbles: true }));
  return position;
}

/** @param {AnyElement} element */
export function dropFiles(element) {
  const dataTransfer = transferFor(element);
  const { left, top, width, height } = element.getBoundingClientRect();
  const details = {
    bubbles: true,
    cancelable: true,
    composed: true,
    clientX: left + width / 2,
    clientY: top + height / 2,
  };
  const send = (/** @type {string} */ type) =>
    element.dispatchEvent(new (windowOf(element).DragEvent)(type, { ...details, dataTransfer }));
  send("dragenter");
  // A browser drops only where the page has said that it may.
  if (send("dragover")) return (send("dragleave"), false);
  // Many pages say so everywhere, only to keep the browser from opening a stray file. Those never look at it.
  let wasRead = false;
  for (const name of ["files", "items"]) {
    const list = dataTransfer[name];
    Object.defineProperty(dataTransfer, name, { get: () => ((wasRead = true), list) });
  }
  send("drop");
  return wasRead;
}

/** @param {AnyElement} element */
export function previewsAround(element) {
  const sourceOf = (/** @type {AnyElement} */ part) => part.getAttribute("src") ?? part.getAttribute("style") ?? "";
  return all(element.ownerDocument, PREVIEW).map((part) => `${sourceOf(part).length} ${sourceOf(part).slice(-60)}`);
}
