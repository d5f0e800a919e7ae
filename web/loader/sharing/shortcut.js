// The keys that take the user to the assistant's text field from anywhere on the page, and from there back again.

import { focusedElement } from "./dialogs.js";

/** Asks whatever has taken the field's place, such as the list of conversations, to give it back. @param {HTMLElement} field */
export function focusField(field) {
  field.dispatchEvent(new Event("pagehand-wanted", { bubbles: true }));
  field.focus();
}

/**
 * Gives the function that stops listening.
 * @param {() => string} keys as `aria-keyshortcuts` writes them, or "" for none
 * @param {() => HTMLElement} field
 * @param {() => unknown} reach puts the focus in the field, or gives false if that is not on show
 */
export function watchShortcut(keys, field, reach) {
  const stopping = new AbortController();
  const options = { capture: true, signal: stopping.signal };
  /** @type {any} */
  let cameFrom;

  /** @param {any} event */
  const onKey = (event) => {
    if (!matches(event, keys())) return;
    const focused = focusedElement(event.view?.document ?? document);
    if (!event.repeat) {
      if (focused === field()) cameFrom?.focus();
      else if (reach() === false) return;
      else cameFrom = focused;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  /** A frame's keys never reach the page around it, so we follow the focus into each one of this origin. @param {any} event */
  const onBlur = ({ currentTarget: view }) => {
    listen(/** @type {any} */ (focusedElement(view.document))?.contentDocument?.defaultView);
  };
  /** @param {Window | undefined} view */
  const listen = (view) => {
    view?.addEventListener("keydown", onKey, options);
    view?.addEventListener("blur", onBlur, options);
  };
  listen(window);
  // The shield keeps what is typed in our own elements from the window.
  field().getRootNode().addEventListener("keydown", onKey, options);
  return () => stopping.abort();
}

/** @param {KeyboardEvent} event @param {string} keys */
function matches({ key = "", code, ctrlKey, altKey, metaKey, shiftKey }, keys) {
  const names = keys.toUpperCase().split("+");
  const wanted = names.pop() ?? "";
  const has = (/** @type {string} */ name) => names.includes(name);
  // Some layouts need Shift for a sign, and others put a letter of another script on its key.
  const isSign = /^[^A-Z]$/.test(wanted);
  const isOnThatKey = /[^ -~]/.test(key) && code === (wanted === "." ? "Period" : `Key${wanted}`);
  return (
    Boolean(wanted) &&
    (key.toUpperCase() === wanted || isOnThatKey) &&
    ctrlKey === has("CONTROL") &&
    altKey === has("ALT") &&
    metaKey === has("META") &&
    (has("SHIFT") ? shiftKey : isSign || !shiftKey)
  );
}
