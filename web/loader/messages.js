// The words that are shown without Python are in Python's catalogue too: see `pagehand/messages`.

/** Puts a message in the catalogue, and gives it back as it is. @param {string} message */
export function N_(message) {
  return message;
}

/** The first part of the page's `lang`, which chooses the catalogue. */
export const catalogueName = () => document.documentElement.lang.trim().toLowerCase().split(/[-_]/)[0];

/** Many sites set `lang` from a script, and again when their user chooses another language. @param {() => void} listener */
export function onLanguageChange(listener) {
  new MutationObserver(listener).observe(document.documentElement, { attributeFilter: ["lang"] });
}
