// What the launcher needs of the panel and its text field. It touches the panel only through its public parts.

/** @typedef {import("../pagehand.js").Assistant & {element: HTMLElement}} Panel */

/** @param {Panel} panel @param {string} name */
export const partOf = (panel, name) =>
  /** @type {HTMLTextAreaElement} */ (panel.element.shadowRoot?.querySelector(`[part~="${name}"]`));

/** @param {string[]} texts */
export const joinTexts = (...texts) => texts.filter(Boolean).join("\n");

/** Change the text as typing would, so that it is kept as the draft. @param {HTMLTextAreaElement} field @param {string[]} texts */
export function type(field, ...texts) {
  field.value = joinTexts(...texts);
  field.dispatchEvent(new InputEvent("input", { bubbles: true }));
}
