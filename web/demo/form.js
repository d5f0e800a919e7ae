// The form for a new integration. Its inputs hold the only copy of the draft, so nobody can overlook half-typed text.

import * as store from "./store.js";

const KEY = "relay-draft-1";

const form = () => /** @type {HTMLFormElement} */ (document.querySelector("#draft"));

/** What the inputs show now. @returns {store.Draft} */
export const readForm = () => /** @type {any} */ (Object.fromEntries(new FormData(form())));

/** @param {Partial<store.Draft>} values */
export function fillForm(values) {
  for (const [field, value] of Object.entries(values)) {
    /** @type {HTMLInputElement} */ (form().elements.namedItem(field)).value = value;
  }
  sessionStorage.setItem(KEY, JSON.stringify(readForm()));
  showError("");
}

/** Stores the form as an integration, and blanks it. Throws if a field is invalid. */
export function saveForm() {
  const [saved] = store.add([readForm()]);
  fillForm(store.BLANK);
  return saved;
}

export const forgetDraft = () => sessionStorage.removeItem(KEY);

/** Call this when the form has been put on the page. */
export function connectForm() {
  fillForm(JSON.parse(sessionStorage.getItem(KEY) ?? "null") ?? store.BLANK);
  form().addEventListener("input", () => fillForm({}));
  form().addEventListener("submit", (event) => {
    event.preventDefault();
    try {
      saveForm();
    } catch (error) {
      showError(/** @type {Error} */ (error).message);
    }
  });
}

/** @param {string} message */
function showError(message) {
  /** @type {Element} */ (form().querySelector("#form-error")).textContent = message;
}
