// Where a text stands on the page. A job asks this many times a row, so only the parts that hold it are looked at.

import { numberOf } from "./refs.js";
import { isInScope, scopeRoot } from "./scope.js";
import { textOf } from "./reading/text.js";
import { all, childNodesOf, isElement, isRendered } from "./tree.js";

const LONGEST_PLACE = 20_000;

/** Blocks have a gap between them as they are seen, and none in the markup. @param {string | null} text */
const plain = (text) => (text ?? "").replace(/[\s\u200b]+/g, "").toLowerCase();

/** @param {string} text @returns {[string, number][]} */
export function placesOf(text) {
  const wanted = plain(text);
  /** @param {AnyElement} element @returns {[string, number][]} */
  const within = (element) => {
    if (!plain((element.shadowRoot ?? element).textContent).includes(wanted)) return [];
    const inner = [...childNodesOf(element)].filter(isElement).flatMap(within);
    if (inner.length || !isInScope(element) || !isRendered(element)) return inner;
    const seen = textOf(element, { limit: LONGEST_PLACE });
    return plain(seen).includes(wanted) ? [[seen, numberOf(element)]] : [];
  };
  return wanted ? rootsIn(scopeRoot()).flatMap(within) : [];
}

/** The text of an element leaves out that of the shadow roots and frames in it. @param {any} root @returns {AnyElement[]} */
function rootsIn(root) {
  const inner = all(root.shadowRoot ?? root, "*").flatMap((each) => {
    const next = each.shadowRoot ? each : each.localName === "iframe" && each.contentDocument?.body;
    return next && isInScope(each) ? rootsIn(next) : [];
  });
  return [root, ...inner];
}
