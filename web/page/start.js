// What is set up once a page, as soon as it asks for page actions.

import { noteFieldAround } from "./forms.js";
import { forgetOpenersOn } from "./menus.js";
import { isOurs } from "./scope.js";
import { onTouch, watch } from "./watch.js";

const LAST_REF_KEY = "pagehand:last-ref";
const LARGEST_REF = 999_999;

let isWatching = false;
let lastRef = 0;

export function startWatching() {
  if (isWatching) return;
  isWatching = true;
  watch(document);
  onTouch(noteFieldAround);
  for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, forgetOpenersOn, true);
  watchShadowRootsIn(document);
}

/** @param {Document | ShadowRoot} root */
function watchShadowRootsIn(root) {
  for (const element of root.querySelectorAll("*")) {
    if (!element.shadowRoot || isOurs(/** @type {AnyElement} */ (element))) continue;
    watch(element.shadowRoot);
    watchShadowRootsIn(element.shadowRoot);
  }
}

/**
 * The first of `count` numbers for new refs. The site's pages and tabs share one counter, so that a ref from one page
 * means nothing on the next. Where storage is forbidden, each page starts at a random point.
 * @param {number} count
 */
export function reserveRefs(count) {
  try {
    const stored = Number(localStorage.getItem(LAST_REF_KEY)) || 0;
    // Only a page that has no refs yet may start again from the beginning.
    lastRef = lastRef === 0 && stored > LARGEST_REF ? 0 : Math.max(lastRef, stored);
    localStorage.setItem(LAST_REF_KEY, String(lastRef + count));
  } catch {
    lastRef ||= Math.floor(Math.random() * LARGEST_REF);
  }
  lastRef += count;
  return lastRef - count + 1;
}
