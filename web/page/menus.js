// Which control opened a menu. A row's menu is often drawn far from the row, and "Delete" in it still means that row.

import { isOurs } from "./scope.js";
import { all, byIds, closestAcross, isRendered } from "./tree.js";

const MENU = "[role=menu]";

/** The menus that our own steps opened. @type {WeakMap<AnyElement, AnyElement>} */
let openers = new WeakMap();

function openMenus() {
  return all(document, MENU).filter(isRendered);
}

/** Call this before a step on `element`, and the function that it gives after the step. @param {AnyElement} element */
export function noticeMenusOpenedBy(element) {
  const opener = openerOfMenuAround(element) ?? element;
  // One menu may serve every row, and stay open while it moves from one to the next.
  const before = new Set(element.hasAttribute("aria-haspopup") ? [] : openMenus());
  return () => {
    if (closestAcross(opener, MENU)) return;
    for (const menu of openMenus()) if (!before.has(menu)) openers.set(menu, opener);
  };
}

/** The user may open the same menu for another row. @param {Event} press */
export function forgetOpenersOn(press) {
  const target = /** @type {AnyElement} */ (press.target);
  if (press.isTrusted && target.localName && !closestAcross(target, isOurs)) openers = new WeakMap();
}

/** @param {AnyElement} element @returns {AnyElement | undefined} */
export function openerOfMenuAround(element) {
  const menu = closestAcross(element, MENU);
  const opener =
    menu && (byIds(menu, "aria-labelledby").find((named) => named.ariaExpanded === "true") ?? openers.get(menu));
  return opener?.isConnected && !closestAcross(opener, MENU) ? opener : undefined;
}
