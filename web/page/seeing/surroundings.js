// What an element inherits from those around it, as far as that decides whether it can be seen and used.

import { boxOf } from "../fields/box.js";
import { handlerOf } from "../handlers.js";
import { labelsOf } from "../reading/names.js";
import { isCovered } from "./paint.js";
import { CELL_ROLES } from "../reading/roles.js";
import {
  areaInside,
  areaOfPage,
  areaOfWindow,
  FAINTEST_OPACITY,
  isClippedAway,
  isFarAside,
  isLegible,
  isSeen,
  isWithin,
  opacityOf,
  touches,
} from "./sight.js";
import { isRendered, matches, neighboursOf, one, parentOf, rootOf } from "../tree.js";

/**
 * @typedef {object} Surroundings
 * @property {CSSStyleDeclaration} [style] the element's own
 * @property {import("./sight.js").Area} area where its content must lie to be brought into view
 * @property {import("./sight.js").Area} positionedArea the same, for content that is positioned absolutely
 * @property {number} opacity how much of it comes through its own opacity and that of its ancestors
 * @property {boolean} isFaded it is transparent, though it may be revealed under the pointer
 * @property {boolean} isHidden it is clipped to nothing, or far off the screen
 * @property {boolean} isDisabled
 * @property {string} [cursor]
 * @property {"draggable" | "takes drops" | ""} [drag] what it is to a drag, once its content has been read
 * @property {boolean} hasPointer its cursor is the pointing hand
 * @property {boolean} scrolls it has more content than it shows
 * @property {string} control the role of the control that it is a part of, if any
 * @property {number} depth
 * @property {number} seenDepth the depth of the nearest element, itself included, whose content can be seen
 */

const SHOWN_BY_A_STAND_IN = "select, [role=combobox], [type=checkbox], [type=radio], [type=range], [type=file]";
const OPERATED_BY_ITS_LABEL = "input[type=checkbox], input[type=radio], input[type=file]";
const LABELLED_FIELD = `input, [role=combobox], [role=checkbox], [role=switch], [role=radio], [role=radiogroup],
  [role=spinbutton], [role=slider], [aria-haspopup=listbox], [role=group]:has(input, [role=spinbutton])`;
const MOST_FACTS_IN_A_CLICKABLE = 8;
const LOWEST_TEXT_PIXELS = 4;

/** @type {Range | undefined} */
let textRange;

/** The surroundings of a document's root. @param {Document} page @returns {Surroundings} */
export function surroundingsOfPage(page) {
  const area = areaOfPage(page);
  const plain = { isFaded: false, isHidden: false, isDisabled: false, hasPointer: false, scrolls: false };
  return { area, positionedArea: area, opacity: 1, control: "", depth: 0, seenDepth: 0, ...plain };
}

/** @param {AnyElement} element @param {CSSStyleDeclaration} style @param {string} display @param {Surroundings} outer @returns {Surroundings & {ownArea: import("./sight.js").Area}} */
export function surroundingsOf(element, style, display, outer) {
  const { position, overflow, cursor } = style;
  let ownArea = outer.area;
  if (position === "absolute") ownArea = outer.positionedArea;
  // A fixed element has an offset parent only inside a transformed one, with which it then scrolls.
  if (position === "fixed") ownArea = element.offsetParent ? outer.positionedArea : areaOfWindow(element);
  const isPageItself = element.localName === "body" || element.localName === "html";
  const clips = overflow !== "visible" && display !== "inline" && display !== "contents" && !isPageItself;
  const area = clips ? areaInside(element, ownArea) : ownArea;
  const hasAttributes = element.hasAttributes();
  const opacity = outer.opacity * opacityOf(style);
  const isTransparent = opacity < FAINTEST_OPACITY;
  const isHidden = outer.isHidden || isClippedAway(style, position) || (position !== "static" && isFarAside(element));
  return {
    style,
    ownArea,
    area,
    positionedArea: position === "static" ? outer.positionedArea : area,
    opacity,
    isFaded: isTransparent,
    isHidden,
    isDisabled:
      outer.isDisabled ||
      (hasAttributes && (element.getAttribute("aria-disabled") === "true" || element.hasAttribute("inert"))),
    cursor,
    hasPointer: cursor === "pointer",
    scrolls: clips && /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 8,
    control: outer.control,
    depth: outer.depth + 1,
    seenDepth: isTransparent || isHidden || area.right < area.left ? outer.seenDepth : outer.depth + 1,
  };
}

/** @param {Text} node @param {AnyElement} holder @param {Surroundings} around those of the holder */
export function isTextSeen(node, holder, around) {
  const style = /** @type {CSSStyleDeclaration} */ (around.style);
  if (around.isFaded || around.isHidden || style.visibility !== "visible") return false;
  (textRange ??= new Range()).selectNodeContents(node);
  const box = textRange.getBoundingClientRect();
  if (box.height < LOWEST_TEXT_PIXELS || !isWithin(box, around.area)) return false;
  return isLegible(node, holder, style, around.opacity) && !isCovered(box, holder);
}

/** Whether the element has a box that can be brought into view, though it may be transparent. @param {AnyElement} element @param {ReturnType<typeof surroundingsOf>} around */
export function isPlaced(element, around) {
  if (around.isHidden || around.style?.visibility !== "visible") return false;
  return isWithin(element.getBoundingClientRect(), around.ownArea);
}

/** The label that a user sees and presses in place of a checkbox, radio button or file input. @param {AnyElement} element */
export function labelStandingInFor(element) {
  if (!matches(element, OPERATED_BY_ITS_LABEL)) return undefined;
  return labelsOf(element).find(isSeen);
}

/**
 * Whether a user can operate a control, even one that they do not see itself.
 * @param {AnyElement} element @param {string} role
 * @param {ReturnType<typeof surroundingsOf>} around @param {Surroundings} outer
 */
export function isOperable(element, role, around, outer) {
  const hasPlace = isPlaced(element, around);
  if (hasPlace && !around.isFaded) return true;
  if (matches(element, "input, select, textarea")) {
    const parent = /** @type {AnyElement} */ (parentOf(element));
    const isParentSeen = !outer.isFaded && !outer.isHidden && touches(parent.getBoundingClientRect(), outer.area);
    if (labelStandingInFor(element) && (isParentSeen || hasPlace)) return true;
    // A widget keeps a native field only for its form's sake, and marks it so that nobody stops at it.
    if (matches(element, '[aria-hidden=true], [tabindex="-1"]:not([type=radio], [type=range])')) return false;
    if (around.style?.visibility !== "visible") return false;
    if (outer.seenDepth === outer.depth - 1 && isWrappedOutOfSight(element, parent)) return true;
    return isParentSeen && matches(element, SHOWN_BY_A_STAND_IN);
  }
  // A row's buttons are often transparent until the pointer is over the row.
  if (hasPlace) return (role === "button" || role === "link") && around.style?.pointerEvents !== "none";
  return isSkipLink(element);
}

/**
 * Whether a widget hides its input in a wrapper of its own, and draws a label, a thumb or a box in its place.
 * @param {AnyElement} input @param {AnyElement} wrapper
 */
function isWrappedOutOfSight(input, wrapper) {
  if (wrapper.querySelectorAll("input, select, textarea, button, a").length > 1 || wrapper.textContent?.trim()) {
    return false;
  }
  if (matches(input, "[role=combobox]")) return boxOf(input).contains(wrapper.parentElement);
  return matches(input, "[type=range]") || labelStandingInFor(input)?.contains(wrapper.parentElement) === true;
}

/** Whether the element is the label of a field, where a click only moves the focus. @param {AnyElement} element */
function labelsAField(element) {
  const labelled = element.id && one(rootOf(element), `[aria-labelledby~="${CSS.escape(element.id)}"]`);
  return Boolean(labelled && matches(labelled, LABELLED_FIELD));
}

/** A link to the page's main content, which stays out of sight until the keyboard reaches it. @param {AnyElement} element */
export function isSkipLink(element) {
  const isFirstLink = element.ownerDocument.links[0] === element;
  return isFirstLink && matches(element, 'a[href^="#"]') && isRendered(element);
}

/** Whether the element has a neighbour of the same kind, as the items of a list do. @param {AnyElement} element */
export function hasTwin(element) {
  const { localName, classList } = element;
  return neighboursOf(element).some((other) => other.localName === localName && other.classList[0] === classList[0]);
}

/**
 * Whether an element that has no control's role still invites a click.
 * @param {AnyElement} element @param {string} role @param {Surroundings} around @param {Surroundings} outer
 * @param {{facts: any[], controls: number}} content what was found inside it
 * @returns {boolean}
 */
export function isClickable(element, role, around, outer, content) {
  return invitesAClick(element, role, around, outer, content) && !labelsAField(element);
}

/** @type {(...facts: Parameters<typeof isClickable>) => boolean} */
function invitesAClick(element, role, around, outer, content) {
  const tag = element.localName;
  if (tag === "body" || tag === "html" || tag === "form" || (tag === "label" && element.control)) return false;
  if (outer.control) return (outer.control === "tab" || outer.control === "treeitem") && handlerOf(element) === "press";
  const isItem = role === "row" || role === "listitem";
  if (around.hasPointer && (!outer.hasPointer || isItem)) return true;
  // A list may set the cursor once for all of its items.
  if (around.hasPointer && tag === "div" && !role && content.facts.length === 1 && hasTwin(element)) return true;
  // Tables watch the pointer in every cell, to light up its row.
  if (role === "row") return handlerOf(element) === "press";
  if (CELL_ROLES.has(role)) return handlerOf(element) === "press" && !handlerOf(parentOf(element) ?? element);
  // Frameworks put handlers on whole sections of a page, to catch the events of the controls inside.
  const isSection = content.controls > 0 || content.facts.length > MOST_FACTS_IN_A_CLICKABLE;
  if ((isSection && !isItem) || content.facts.some((fact) => /^(alert|status)$/.test(fact.role))) return false;
  return handlerOf(element) !== "" || (!role && element.getAttribute("tabindex") === "0" && !around.scrolls);
}

/** Whether the element fills the window, as the sheet behind a dialog or a menu does. @param {AnyElement} element */
export function isBackdrop(element) {
  const [box, { right, bottom }] = [element.getBoundingClientRect(), areaOfWindow(element)];
  return box.width > 0.9 * right && box.height > 0.9 * bottom;
}
