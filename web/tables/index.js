// Draws the rows of a table in the panel, which would take Python a crossing for each cell.

import styles from "./tables.css";

/** Add these stylesheets to a shadow root, and then that of tables. @param {ShadowRoot} root @param {string[]} texts */
export function adoptStyles(root, ...texts) {
  for (const text of [...texts, styles]) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    root.adoptedStyleSheets.push(sheet);
  }
}

/** @param {HTMLTableSectionElement} body @param {string} rowsJson each cell's text @param {string} numericJson for each column */
export function fillRows(body, rowsJson, numericJson) {
  const numeric = JSON.parse(numericJson);
  body.replaceChildren();
  for (const texts of JSON.parse(rowsJson)) {
    const row = body.insertRow();
    for (const [place, text] of texts.entries()) {
      const words = Object.assign(document.createElement("bdi"), { textContent: text });
      Object.assign(row.insertCell(), { className: numeric[place] ? "number" : "" }).append(words);
    }
  }
}
