// Moves what the user did in the early view into the panel: the message that they sent, their text and their caret.
// It touches the panel only through its public parts.

import { joinTexts } from "./early-view.js";

/** @typedef {import("../pagehand.js").Assistant & {element: HTMLElement}} Panel */

/** @param {Panel} panel @param {string} name */
export const partOf = (panel, name) =>
  /** @type {HTMLTextAreaElement} */ (panel.element.shadowRoot?.querySelector(`[part~="${name}"]`));

/** Change the panel's text as typing would, so that the panel keeps it as its draft. @param {HTMLTextAreaElement} field @param {string} text */
function type(field, text) {
  field.value = text;
  field.dispatchEvent(new InputEvent("input", { bubbles: true }));
}

/** Add the early view's text to the draft that the panel remembered, and keep the caret. @param {HTMLTextAreaElement} early @param {Panel} panel */
export function handOverDraft(early, panel) {
  if (!early.value) return;
  const field = partOf(panel, "input");
  type(field, joinTexts(field.value, early.value));
  const shift = field.value.length - early.value.length;
  field.setSelectionRange(early.selectionStart + shift, early.selectionEnd + shift);
}

/** Send a message that was waiting. If it cannot be stored, it returns to the text field. @param {string} message @param {Panel} panel */
export async function sendEarlyMessage(message, panel) {
  await panel.wait(); // A turn from the page before may still be running.
  if (await panel.send(message)) return;
  putBack(message, partOf(panel, "input"));
}

/** Put text in front of whatever the user has typed since. @param {string} text @param {HTMLTextAreaElement} field */
export function putBack(text, field) {
  type(field, joinTexts(text, field.value));
}
