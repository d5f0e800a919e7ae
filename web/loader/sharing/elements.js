// Makes pagehand's own elements: each is a `pagehand-*` tag with an open shadow root and adopted stylesheets.

import { shield } from "./shield.js";

const CONNECTED = "pagehand-connected";

/** A stylesheet can be adopted only in the document that made it. @type {WeakMap<Document, Map<string, CSSStyleSheet>>} */
const sheetsByDocument = new WeakMap();

/** @param {Document} page @param {string} css */
function sheetFor(page, css) {
  const sheets = sheetsByDocument.get(page) ?? new Map();
  sheetsByDocument.set(page, sheets);
  if (!sheets.has(css)) {
    sheets.set(css, new (page.defaultView ?? window).CSSStyleSheet());
    sheets.get(css).replaceSync(css);
  }
  return sheets.get(css);
}

/** The element is styled, and shielded from the page's modals, in whichever document it is put. @param {string} tag @param {string[]} styles */
export function createShadowHost(tag, ...styles) {
  // It must be defined, or a page that hides `:not(:defined)` elements would hide our questions and Stop. Another copy
  // of pagehand may have defined it already, so the class itself only reports.
  if (!customElements.get(tag)) {
    customElements.define(
      tag,
      class extends HTMLElement {
        connectedCallback() {
          this.dispatchEvent(new Event(CONNECTED));
        }
      },
    );
  }
  const host = document.createElement(tag);
  const root = host.attachShadow({ mode: "open" });
  const settleIn = () => {
    // The browser drops an element's adopted sheets when it moves to another document.
    if (!root.adoptedStyleSheets.length)
      root.adoptedStyleSheets = styles.map((css) => sheetFor(host.ownerDocument, css));
    shield(host);
  };
  settleIn();
  host.addEventListener(CONNECTED, settleIn);
  return host;
}
