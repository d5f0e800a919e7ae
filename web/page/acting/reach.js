// Whether a user's pointer could get to a control, and scrolling.

import { labelsOf, nameOf } from "../reading/names.js";
import { FIELD_ROLES, roleOf } from "../reading/roles.js";
import { DIALOG } from "../rows.js";
import { isInScope, isOurs, scopeRoot } from "../scope.js";
import { isSeen } from "../seeing/sight.js";
import { isSkipLink, labelStandingInFor } from "../seeing/surroundings.js";
import { textOf } from "../reading/text.js";
import {
  activeElement,
  all,
  ancestorsOf,
  closestAcross,
  containsAcross,
  isRendered,
  matches,
  parentOf,
  subtreeOf,
  windowOf,
} from "../tree.js";

/** Where in a box the pointer tries to land, as fractions of its width and height. */
const AIMING_POINTS = [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.1, 0.9].map((across) => [across, down]));
const LEVELS_OF_A_WIDGET = 3;
const SHARE_SCROLLED = 0.85;

/** What a user sees and presses as this control: itself, or the label or box that stands in for a hidden one. @param {AnyElement} element @returns {AnyElement} */
export function faceOf(element) {
  const hasSize = (/** @type {AnyElement} */ part) => {
    const { width, height } = part.getBoundingClientRect();
    return width > 4 && height > 4;
  };
  if (isSeen(element) && hasSize(element)) return element;
  const label = labelStandingInFor(element);
  if (label || !isRendered(element) || (hasSize(element) && !matches(element, "input"))) return label ?? element;
  return closestAcross(parentOf(element), hasSize) ?? element;
}

/** The topmost of the page's elements at a point. Our own cursor, cards and panel do not count. @param {Document | ShadowRoot} root @param {number} x @param {number} y @returns {AnyElement | undefined} */
export function topmostAt(root, x, y) {
  const hits = /** @type {AnyElement[]} */ (root.elementsFromPoint(x, y));
  const hit = hits.find((element) => !closestAcross(element, isOurs));
  const inner = hit?.shadowRoot && hit.shadowRoot !== root ? topmostAt(hit.shadowRoot, x, y) : undefined;
  return inner ?? hit;
}

/** Whether a press on `hit` is a press on the control. @param {AnyElement} hit @param {AnyElement} element @param {AnyElement} face */
function belongsTo(hit, element, face) {
  if ([face, element, ...labelsOf(element)].some((part) => containsAcross(part, hit))) return true;
  // Text that is slotted into a component is reported as its host.
  if (hit.shadowRoot && containsAcross(hit, element)) return true;
  const role = roleOf(element);
  if (!FIELD_ROLES.has(role) || role === "textbox" || matches(element, "select")) return false;
  // A widget draws its value, its tick or its handle over the field itself.
  const box = ancestorsOf(element, LEVELS_OF_A_WIDGET).find(
    (up) => matches(up, "body, form") || containsAcross(up, hit),
  );
  return !!box && !matches(box, "body, form") && box.offsetHeight <= 3 * Math.max(face.offsetHeight, 24);
}

/** What covers the control where it is now: null if nothing does, and undefined if it is out of view. @param {AnyElement} element @param {AnyElement} face */
function coverOf(element, face) {
  const { innerWidth, innerHeight } = windowOf(face);
  let cover;
  for (const box of face.getClientRects()) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    for (const [across, down] of width > 0 && height > 0 ? AIMING_POINTS : []) {
      const [x, y] = [left + width * across, top + height * down];
      const hit = topmostAt(face.ownerDocument, x, y);
      const over = hit && belongsTo(hit, element, face) ? coverOfFrame(face, x, y) : hit;
      if (over === null) return null;
      cover ??= over;
    }
  }
  return cover;
}

/** The same for a point in a frame, which the page around the frame may cover. @param {AnyElement} inside @param {number} x @param {number} y @returns {AnyElement | null | undefined} */
function coverOfFrame(inside, x, y) {
  const frame = windowOf(inside) === window ? null : windowOf(inside).frameElement;
  if (!frame) return null;
  const { left, top } = frame.getBoundingClientRect();
  const [outerX, outerY] = [left + frame.clientLeft + x, top + frame.clientTop + y];
  const hit = topmostAt(frame.ownerDocument, outerX, outerY);
  return hit === frame ? coverOfFrame(frame, outerX, outerY) : hit;
}

/** @param {AnyElement} element @returns {Facts.Obstacle | null} */
export function obstacleTo(element) {
  if (isSkipLink(element)) return null;
  const face = faceOf(element);
  if (!isRendered(face)) return { kind: "not shown" };
  let cover = coverOf(element, face);
  const mayBeSuggestions = Boolean(cover) && isTypingBeside(element);
  for (const block of /** @type {const} */ (["center", "end", "start"])) {
    if (cover === null) break;
    face.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    cover = coverOf(element, face);
  }
  if (cover === null) return null;
  const dialog = openDialogs().findLast((open) => !containsAcross(open, element));
  if (dialog) return { kind: "dialog", name: isInScope(dialog) ? nameOf(dialog) : "", mayBeSuggestions };
  if (!cover || containsAcross(cover, face)) return { kind: "hidden", mayBeSuggestions };
  return { kind: "element", name: isInScope(cover) ? textOf(cover, { limit: 60 }) : "", mayBeSuggestions };
}

/** Whether the focus is in a text field that is in plain view, and in the same dialog if any. @param {AnyElement} element */
function isTypingBeside(element) {
  const active = activeElement();
  if (!active || !matches(active, "input, textarea")) return false;
  return closestAcross(active, DIALOG) === closestAcross(element, DIALOG) && coverOf(active, active) === null;
}

function openDialogs() {
  return all(document, DIALOG).filter(isRendered);
}

/** @param {AnyElement} element @param {boolean} isSideways @param {RegExp} overflows the values of `overflow` that count */
function canScroll(element, isSideways, overflows) {
  const hasMore = isSideways
    ? element.scrollWidth > element.clientWidth + 1
    : element.scrollHeight > element.clientHeight + 1;
  if (!hasMore) return false;
  if (element === element.ownerDocument.scrollingElement) return true;
  return (
    element.localName !== "body" && overflows.test(getComputedStyle(element)[isSideways ? "overflowX" : "overflowY"])
  );
}

/** @param {AnyElement | undefined} element @param {boolean} isSideways */
export function scrollerFor(element, isSideways) {
  const largestIn = (/** @type {AnyElement} */ box) =>
    subtreeOf(box)
      .filter((part) => canScroll(part, isSideways, /auto|scroll/) && isInScope(part))
      .sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];
  // A virtual list may hide its overflow and draw a scroll bar of its own.
  const around = (/** @type {AnyElement} */ part) =>
    closestAcross(part, (box) => canScroll(box, isSideways, /auto|scroll|hidden/) && box.clientHeight > 40);
  const start = element ?? openDialogs().findLast((open) => matches(open, ":modal, [aria-modal=true]")) ?? scopeRoot();
  return largestIn(start) ?? around(start);
}

/**
 * Scroll the list around an element, or else the page. Gives whether it moved.
 * @param {AnyElement | undefined} element @param {"up" | "down" | "top" | "bottom" | "left" | "right"} to
 */
export function scrollToward(element, to) {
  const isSideways = to === "left" || to === "right";
  const scroller = scrollerFor(element, isSideways);
  if (!scroller) return false;
  const position = () => (isSideways ? scroller.scrollLeft : scroller.scrollTop);
  const [shown, whole] = isSideways
    ? [scroller.clientWidth, scroller.scrollWidth]
    : [scroller.clientHeight, scroller.scrollHeight];
  const distance =
    (/up|top|left/.test(to) ? -1 : 1) * (to === "top" || to === "bottom" ? whole : shown * SHARE_SCROLLED);
  const before = position();
  scroller.scrollBy({ [isSideways ? "left" : "top"]: distance, behavior: "instant" });
  // A hidden tab sends no scroll events, and a virtual list draws its rows only when it gets one.
  if (document.hidden) scroller.dispatchEvent(new Event("scroll", { bubbles: scroller.localName === "html" }));
  return position() !== before;
}
