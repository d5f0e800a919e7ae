// What a person reads that is in no text node: CSS content, icons, a raised number, a bar's length.

import { hasLegibleText, isFaded } from "../seeing/sight.js";
import { isElement } from "../tree.js";

/** Other generated text only decorates, as a bullet, a colon or a caret does. */
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%+−()✓✔✗✘✕✖×☑☒☐★☆↑↓✅❌⚠]|^[-–]$/u;
const ICON_FONT_GLYPH = /[\ue000-\uf8ff]/;
/** An icon that is called one of these changes what the text beside it says. */
const TELLING_ICON = /(^|[\W_])(check|tick|cross|times|xmark|x|minus|dash|plus|warning|ban)(mark)?($|[\W_])/i;
const ICON_TAG = /^(i|span|svg|img|em|b|div)$|-icon$/;
const LARGEST_ICON_PIXELS = 48;

/** The text that CSS draws before or after an element's own. @param {AnyElement} element @param {"::before" | "::after"} pseudo */
export function generatedBy(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  if (isFaded(style) || !hasLegibleText(style) || /^rgba\(.*, 0\)$/.test(style.color)) return "";
  // What follows a slash is for screen readers.
  const pieces = content.replace(/url\(".*?"\)| \/ ".*$/g, "").match(/"(\\.|[^"\\])*"/g) ?? [];
  const text = pieces
    .map((piece) => piece.slice(1, -1).replace(/\\([\da-f]{1,6} ?|(.))/g, (_, __, same) => same ?? " "))
    .join("");
  if (ICON_FONT_GLYPH.test(text) || !MEANINGFUL.test(text.trim())) return "";
  return style.display === "inline" && style.marginRight === "0px" && style.marginLeft === "0px" ? text : ` ${text} `;
}

/** The class of a picture, such as "icon-trash", is often the only clue to what it shows. @param {AnyElement} picture */
export function clueTo(picture) {
  const source = picture.querySelector("use")?.href.baseVal ?? picture.getAttribute("src");
  const file = source && !source.startsWith("data:") ? /([\w-]+)(\.\w+)?(\?.*)?$/.exec(source)?.[1] : undefined;
  const stated = ["data-icon", "data-testid"].map((name) => picture.getAttribute(name)).find(Boolean);
  const words = (stated ?? file ?? picture.getAttribute("class"))?.split(/\s+/) ?? [];
  const named = words.filter((word) => /^[a-z][\w-]{2,30}$/i.test(word));
  const telling = named.filter((word) => TELLING_ICON.test(word));
  return (telling.length ? telling : named).slice(-2).join(" ");
}

/**
 * Words for an element that holds no text, if it is an icon. Beside text, only a tick, a minus or the like is worth them.
 * @param {AnyElement} element @param {boolean} standsAlone
 */
export function iconText(element, standsAlone) {
  if (!ICON_TAG.test(element.localName) || (!standsAlone && !TELLING_ICON.test(clueTo(element)))) return "";
  const { width, height } = element.getBoundingClientRect();
  if (width < 4 || height < 4 || Math.max(width, height) > LARGEST_ICON_PIXELS) return "";
  const drawing = drawingOf(element);
  if (!drawing) return "";
  const stated =
    element.getAttribute("aria-label") ?? element.getAttribute("title") ?? element.querySelector("title")?.textContent;
  const clue = stated?.slice(0, 40) || clueTo(element);
  // With no telling name, the model can at least see which cells have the same picture, and compare it with a legend.
  return ` [icon=${stated || TELLING_ICON.test(clue) ? clue : `${clue} #${shortHash(drawing)}`.trim()}] `;
}

/** Something that differs whenever the picture does, or "" if the element draws none. @param {AnyElement} element */
function drawingOf(element) {
  const style = getComputedStyle(element);
  if (style.visibility !== "visible" || isFaded(style)) return "";
  if (element.localName === "svg") return element.getHTML() && element.getHTML() + style.color;
  if (element.localName === "img") return element.currentSrc;
  const drawn = [style, getComputedStyle(element, "::before")].flatMap(
    ({ content, backgroundImage, maskImage, backgroundColor }) => [
      ...[content, backgroundImage, maskImage].filter((value) => !/^(none|normal|"")$/.test(value)),
      ...(backgroundColor === "rgba(0, 0, 0, 0)" ? [] : [backgroundColor]),
    ],
  );
  return drawn.join() + (ICON_FONT_GLYPH.exec(element.textContent ?? "")?.[0] ?? "");
}

/** @param {string} text */
function shortHash(text) {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (hash * 31 + text.charCodeAt(at)) % 46_649;
  return hash.toString(36);
}

/**
 * What must stand before a text that begins with a digit, so that it does not run into a number just before it:
 * `$24<sup>95</sup>` is "$24^95", and never "$2495".
 * @param {Text} node
 */
export function jointBefore(node) {
  if (!/^\d/.test(node.data)) return "";
  let before = /** @type {any} */ (node);
  while (!before.previousSibling) {
    before = before.parentElement;
    if (!before || !getComputedStyle(before).display.startsWith("inline")) return "";
  }
  do before = before.previousSibling;
  while (before?.nodeType === Node.COMMENT_NODE);
  while (before && isElement(before)) before = before.lastChild;
  if (!before || before.parentNode === node.parentNode || !/\d$/.test(before.data)) return "";
  const [left, right] = [before, node].map((text) => {
    const range = new Range();
    range.selectNodeContents(text);
    return range.getBoundingClientRect();
  });
  if (!left.width || right.top >= left.bottom) return "";
  const rise = (left.bottom - right.bottom) / left.height;
  if (rise > 0.2) return "^";
  if (rise < -0.05) return "_";
  return right.left - left.right > 2 || Math.abs(right.height - left.height) > 2 ? " " : "";
}

/** How full a progress bar or a meter is, such as "3 of 5". @param {AnyElement} bar */
export function levelOf(bar) {
  const aria = (/** @type {string} */ name) => bar.getAttribute(`aria-value${name}`);
  const isNative = bar.localName === "progress" || bar.localName === "meter";
  const now = aria("now") ?? (isNative && bar.hasAttribute("value") ? bar.value : null);
  if (aria("text") || now === null) return aria("text");
  const [least, most] = [Number(aria("min") ?? bar.min ?? 0), aria("max") ?? (isNative ? bar.max : 100)];
  return least ? `${now}, from ${least} to ${most}` : `${now} of ${most}`;
}
