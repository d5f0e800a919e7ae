// Text that is laid out in plain view, and still cannot be seen: it has the colour of what is behind it, or a box lies
// over it. The browser tests for hits only inside the window, so this works from boxes and styles.

import { ancestorsOf, containsAcross, matches, parentOf, windowOf } from "../tree.js";

/** Red, green and blue up to 255, and alpha up to 1. @typedef {number[]} Colour */
/** In pixels from the corner of the document. @typedef {import("./sight.js").Area & {element: AnyElement}} Box */

/** Text is too faint if no channel of it differs from its background by this much. `#ddd` on white is just enough. */
const LEAST_DIFFERENCE = 30;
const BAND_PIXELS = 256;
const MOST_BANDS = 400;
const PICTURE = /^(img|video|canvas|svg|iframe|object|embed)$/;
/** What the user opens and closes hides the page beneath it only for a while. */
const POPUP = `a[href], button, input, [popover], dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox],
  [role=option], [role=tooltip], [role=alert], [role=status]`;

/** Boxes, filed by the horizontal bands that they touch, so that a long page costs no more for each text. */
class Boxes {
  /** @type {Map<number, Box[]>} */
  #bands = new Map();

  /** @param {AnyElement} element */
  add(element) {
    const box = inDocument(element.getBoundingClientRect(), element);
    const first = Math.floor(Math.max(box.top, 0) / BAND_PIXELS);
    for (let band = first; band * BAND_PIXELS < box.bottom && band < first + MOST_BANDS; band++) {
      if (!this.#bands.get(band)?.push(box)) this.#bands.set(band, [box]);
    }
  }

  /** The elements that hold nearly all of a text's box, apart from those that the text is in. @param {DOMRect} rect @param {AnyElement} holder */
  around(rect, holder) {
    if (!this.#bands.size) return [];
    const { left, top, right, bottom } = inDocument(rect, holder);
    const slack = Math.min(rect.height / 4, 6);
    const holds = (/** @type {Box} */ box) =>
      box.left <= left + slack && box.right >= right - slack && box.top <= top + slack && box.bottom >= bottom - slack;
    const found = this.#bands.get(Math.floor((top + bottom) / 2 / BAND_PIXELS))?.filter(holds) ?? [];
    return found
      .map((box) => box.element)
      .filter((element) => element.ownerDocument === holder.ownerDocument && !containsAcross(element, holder));
  }
}

/** @param {DOMRect} rect @param {AnyElement} element @returns {Box} */
function inDocument({ left, top, right, bottom }, element) {
  const { scrollX: x, scrollY: y } = windowOf(element);
  return { left: left + x, top: top + y, right: right + x, bottom: bottom + y, element };
}

/** Opaque boxes that have been moved out of their place in the flow. */
let covers = new Boxes();
/** All that paints something. Few pages need this, so it is found when first asked for. @type {WeakMap<Node, Boxes>} */
let paintedByRoot = new WeakMap();
/** Dropped as soon as the page's own code can run again. @type {Map<AnyElement, Colour | null> | undefined} */
let backgrounds;
/** @type {Map<string, Colour>} */
const colours = new Map();
/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let brush;

/** Forget the boxes of the last reading. */
export function forgetPaint() {
  [covers, paintedByRoot] = [new Boxes(), new WeakMap()];
}

/** Call this for each element of a document or a shadow root, before its text is judged. @param {AnyElement} element */
export function noteIfCover(element) {
  const style = getComputedStyle(element);
  const { position } = style;
  if (position !== "absolute" && position !== "relative") return;
  const isOpaque = element.localName === "img" ? isPhoto(element) : colourOf(style.backgroundColor)[3] > 0.95;
  if (isOpaque && style.visibility === "visible") covers.add(element);
}

/** Any other picture may be transparent. @param {AnyElement} image */
const isPhoto = (image) => /\.jpe?g(\?|$)|^data:image\/jpeg/i.test(image.currentSrc);

/** Whether an opaque box lies over a text, wherever the user scrolls. @param {DOMRect} rect @param {AnyElement} holder */
export function isCovered(rect, holder) {
  return covers.around(rect, holder).some((cover) => {
    const [own, other] = [branchApartFrom(holder, cover), branchApartFrom(cover, holder)];
    if (cover.querySelector(POPUP) || other.some((part) => matches(part, POPUP) || mayLetThrough(part, cover)))
      return false;
    if (own.some((part) => movesByItself(part) || matches(part, ":modal, :popover-open"))) return false;
    const comesLater = holder.compareDocumentPosition(cover) & Node.DOCUMENT_POSITION_FOLLOWING;
    return levelOf(other) > levelOf(own) || (levelOf(other) === levelOf(own) && comesLater);
  });
}

/** An element and those of its ancestors that do not hold the other, outermost first. @param {AnyElement} element @param {AnyElement} other */
function branchApartFrom(element, other) {
  const shared = new Set([other, ...ancestorsOf(other)]);
  return [element, ...ancestorsOf(element)].filter((part) => !shared.has(part)).reverse();
}

/** @param {AnyElement} element */
function movesByItself(element) {
  const { position, overflow } = getComputedStyle(element);
  return position === "fixed" || position === "sticky" || /auto|scroll/.test(overflow);
}

/** Whether this part of a cover's branch may fade it, cut it or carry it away. @param {AnyElement} part @param {AnyElement} cover */
function mayLetThrough(part, cover) {
  const { opacity, clipPath, maskImage, mixBlendMode, overflow } = getComputedStyle(part);
  const isWhole = Number(opacity) > 0.95 && clipPath === "none" && maskImage === "none" && mixBlendMode === "normal";
  return !isWhole || (part !== cover && (overflow !== "visible" || movesByItself(part)));
}

/** Where a branch comes in the order of painting: by `z-index`, and else above the flow if it is positioned. @param {AnyElement[]} branch */
function levelOf(branch) {
  let level = 0;
  for (const part of branch) {
    const { zIndex, position, transform, opacity, isolation, filter } = getComputedStyle(part);
    if (zIndex !== "auto") return Number(zIndex) < 0 ? Number(zIndex) : Number(zIndex) + 1;
    if (transform !== "none" || opacity !== "1" || isolation !== "auto" || filter !== "none") return 1;
    if (position !== "static") level = 1;
  }
  return level;
}

/**
 * Whether a text's colour differs enough from what is behind it. Over a picture it is taken to.
 * @param {Text} node @param {AnyElement} holder @param {CSSStyleDeclaration} style the holder's @param {number} opacity
 */
export function standsOut(node, holder, style, opacity) {
  // Gradient lettering is transparent text over a background that is cut to its shape.
  const ink = colourOf(style.webkitTextFillColor);
  if (ink[3] < 0.1)
    return [holder, ...ancestorsOf(holder, 3)].some((up) => getComputedStyle(up).backgroundClip === "text");
  const differsFrom = (/** @type {Colour | null} */ behind) =>
    !behind ||
    [0, 1, 2].some((channel) => Math.abs(ink[channel] - behind[channel]) * ink[3] * opacity >= LEAST_DIFFERENCE);
  if (differsFrom(backgroundOf(holder)) || holder.ownerSVGElement) return true;
  const outline =
    style.webkitTextStrokeWidth === "0px" ? /^\w+\(.*?\)/.exec(style.textShadow)?.[0] : style.webkitTextStrokeColor;
  if (outline && differsFrom(colourOf(outline))) return true;

  // What is behind a text need not be an ancestor of it, as when a title lies over a photograph.
  const range = new Range();
  range.selectNodeContents(node);
  const rect = range.getBoundingClientRect();
  for (const part of [holder, ...ancestorsOf(holder)]) {
    const pseudos = ["::before", "::after"].map((pseudo) => getComputedStyle(part, pseudo));
    if (pseudos.some((each) => each.content !== "none" && paints(each) && differsFrom(paintOf(each)))) return true;
    if (colourOf(getComputedStyle(part).backgroundColor)[3] < 0.5) continue;
    const parent = parentOf(part);
    if (parent && sticksOutOf(rect, part) && differsFrom(backgroundOf(parent))) return true;
    break;
  }
  const others = [...new Set([holder.ownerDocument, holder.getRootNode()])].flatMap((root) =>
    paintedIn(root).around(rect, holder),
  );
  return others.some((other) => PICTURE.test(other.localName) || differsFrom(backgroundOf(other)));
}

/** @param {DOMRect} rect @param {AnyElement} element */
function sticksOutOf(rect, element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const isOutside = rect.left >= right || rect.right <= left || rect.top >= bottom || rect.bottom <= top;
  return isOutside && getComputedStyle(element).overflow === "visible";
}

/** @param {CSSStyleDeclaration} style */
const paints = (style) => style.backgroundImage !== "none" || colourOf(style.backgroundColor)[3] > 0.1;
/** Null for a picture or a gradient. @param {CSSStyleDeclaration} style */
const paintOf = (style) => (style.backgroundImage === "none" ? colourOf(style.backgroundColor) : null);

/** @param {any} root a document or a shadow root */
function paintedIn(root) {
  let painted = paintedByRoot.get(root);
  if (painted) return painted;
  paintedByRoot.set(root, (painted = new Boxes()));
  for (const element of root.querySelectorAll("*")) {
    const isPainted = PICTURE.test(element.localName) || paints(getComputedStyle(element));
    if (isPainted && element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) painted.add(element);
  }
  return painted;
}

/** The colour that an element and its ancestors give its box, or null if a picture shows there. @param {AnyElement} element @returns {Colour | null} */
function backgroundOf(element) {
  if (!backgrounds) queueMicrotask(() => (backgrounds = undefined));
  backgrounds ??= new Map();
  let colour = backgrounds.get(element);
  if (colour !== undefined) return colour;
  const style = getComputedStyle(element);
  const own = (colour = paintOf(style));
  if (own && own[3] < 1) {
    const parent = parentOf(element);
    const beneath = parent ? backgroundOf(parent) : canvasColour(style);
    colour =
      beneath && own[3] ? beneath.map((value, at) => (at < 3 ? value + (own[at] - value) * own[3] : 1)) : beneath;
  }
  backgrounds.set(element, colour);
  return colour;
}

/** What the browser paints behind a page that has no background. @param {CSSStyleDeclaration} rootStyle */
function canvasColour({ colorScheme }) {
  const stated =
    colorScheme === "normal" ? document.querySelector("meta[name=color-scheme]")?.getAttribute("content") : colorScheme;
  const isDark =
    stated?.includes("dark") && (!stated.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return isDark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

/** A computed colour may be in any colour space, so the browser is asked to paint it. @param {string} css */
function colourOf(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  brush ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  // Some browsers scramble what a canvas gives back, against fingerprinting. The usual colours need none.
  colour = /^rgba?\(/.test(css) ? css.match(/[\d.]+/g)?.map(Number) : undefined;
  if (!colour) {
    brush.clearRect(0, 0, 1, 1);
    brush.fillStyle = css;
    brush.fillRect(0, 0, 1, 1);
    colour = [...brush.getImageData(0, 0, 1, 1).data].map((value, at) => (at < 3 ? value : value / 255));
  }
  colour[3] ??= 1;
  colours.set(css, colour);
  return colour;
}
