// Whether a person can see something. Text that is laid out and yet invisible is a way to slip a model instructions.

import { standsOut } from "./paint.js";
import { isRendered, windowOf } from "../tree.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */

export const FAINTEST_OPACITY = 0.12;
const WIDEST_BLUR_PIXELS = 2;
const SMALLEST_FONT_PIXELS = 3;
/** How far beyond the window's side a positioned element may lie before nobody is expected to scroll to it. */
const FARTHEST_PIXELS = 3000;
const EMPTY_CLIP_PATH =
  /^(inset\((50|[5-9]\d|100)%|(circle|ellipse)\(0(px|%)?[ )]|polygon\((0(px|%)? 0(px|%)?,? ?)+\))/;

/** @type {Area} */
const NOWHERE = { left: 0, top: 0, right: -Infinity, bottom: -Infinity };

/** How much of the element and all inside it comes through, from 0 to 1. Nothing can be read through a blur. @param {CSSStyleDeclaration} style */
export function opacityOf(style) {
  const { opacity, filter } = style;
  if (filter === "none") return Number(opacity);
  if (Number(/blur\(([\d.]+)/.exec(filter)?.[1]) > WIDEST_BLUR_PIXELS) return 0;
  return Number(opacity) * Number(/opacity\(([\d.]+)/.exec(filter)?.[1] ?? 1);
}

/** @param {CSSStyleDeclaration} style */
export function isFaded(style) {
  return opacityOf(style) < FAINTEST_OPACITY;
}

/** Whether `clip` or `clip-path` leaves nothing of the element. @param {CSSStyleDeclaration} style @param {string} position */
export function isClippedAway(style, position) {
  const { clipPath } = style;
  if (clipPath !== "none" && EMPTY_CLIP_PATH.test(clipPath)) return true;
  if (position !== "absolute" && position !== "fixed") return false;
  const [top, right, bottom, left] = (style.clip.match(/-?[\d.]+px|auto/g) ?? []).map(parseFloat);
  return right - left <= 1 || bottom - top <= 1;
}

/** Whether the element's own text is large enough to read, and is not pushed out of its box. @param {CSSStyleDeclaration} style */
export function hasLegibleText(style) {
  return parseFloat(style.fontSize) >= SMALLEST_FONT_PIXELS && !(parseFloat(style.textIndent) < -500);
}

/** Whether a text is drawn in a way that can be read. @param {Text} node @param {AnyElement} holder */
export function isLegible(node, holder, style = getComputedStyle(holder), opacity = 1) {
  return hasLegibleText(style) && standsOut(node, holder, style, opacity);
}

/** The part of a document that scrolling can bring into view. @param {Document} page @returns {Area} */
export function areaOfPage(page) {
  const { scrollX, scrollY, innerWidth } = /** @type {Window} */ (page.defaultView);
  const isRightToLeft = getComputedStyle(page.body ?? page.documentElement).direction === "rtl";
  if (isRightToLeft) return { left: -Infinity, top: -scrollY, right: innerWidth - scrollX, bottom: Infinity };
  return { left: -scrollX, top: -scrollY, right: Infinity, bottom: Infinity };
}

/** What a fixed element must touch to be seen. @param {AnyElement} element @returns {Area} */
export function areaOfWindow(element) {
  const { innerWidth, innerHeight } = windowOf(element);
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** The part of a scrolling or clipping element's content that can be brought into view. @param {AnyElement} element @param {Area} outer @returns {Area} */
export function areaInside(element, outer) {
  const box = element.getBoundingClientRect();
  if (!isWithin(box, outer)) return NOWHERE;
  // Content may extend to either side, as it does in right-to-left text and in a chat that grows upward.
  const [across, down] = [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight];
  return { left: box.left - across, top: box.top - down, right: box.right + across, bottom: box.bottom + down };
}

/** Whether a box is larger than a dot, and touches the area. @param {DOMRect} box @param {Area} area */
export function isWithin(box, area) {
  return box.width > 1 && box.height > 1 && touches(box, area);
}

/** @param {DOMRect} box @param {Area} area */
export function touches(box, area) {
  return box.right > area.left && box.bottom > area.top && box.left < area.right && box.top < area.bottom;
}

/** Whether an element was positioned far to one side of what holds it. @param {AnyElement} element */
export function isFarAside(element) {
  const holder = /** @type {AnyElement | null} */ (element.offsetParent);
  return Math.abs(element.offsetLeft) > (holder?.offsetWidth ?? 0) + FARTHEST_PIXELS;
}

/** Whether the element's own style hides it from the eye, though not from a screen reader. @param {AnyElement} element */
export function hidesItself(element, style = getComputedStyle(element)) {
  const { position } = style;
  if (isFaded(style) || isClippedAway(style, position)) return true;
  if (position !== "static" && (isFarAside(element) || element.offsetTop < -FARTHEST_PIXELS)) return true;
  if (style.display === "contents") return false;
  const box = element.getBoundingClientRect();
  if (box.right < -FARTHEST_PIXELS) return true;
  if (position === "fixed" && !element.offsetParent && !touches(box, areaOfWindow(element))) return true;
  return (
    (box.width <= 1 || box.height <= 1) &&
    (style.overflow !== "visible" || style.transform !== "none" || style.scale !== "none")
  );
}

/** Whether the element is drawn, and not only there for a screen reader. @param {AnyElement} element */
export function isSeen(element) {
  return isRendered(element) && !hidesItself(element);
}
