// What a rich-text editor holds, read from what it draws: a list of blocks, each a list of runs of text.
// `pagehand/page/fields/facts.py` says what each fact means.

import { walkText } from "../reading/text.js";
import { ancestorsOf, matches, one } from "../tree.js";

/** @typedef {[Node, number]} Point */
/** A block, with where each of its characters begins and ends. @typedef {Facts.Block & {element: AnyElement, spans: [Point, Point][]}} Drawn */

/** The one character that stands for a picture or any other thing that is not text. */
export const EMBED = "\ufffc";
const MEDIA = "img[src], hr, iframe, video, audio, canvas, object, embed";
const LONGEST_ADDRESS = 300;
const MARKS_BY_TAG = new Map(
  Object.entries({ b: "strong", strong: "strong", i: "em", em: "em", s: "strike", del: "strike", code: "code" }),
);
const LOOKS = /** @type {const} */ (["color", "backgroundColor", "fontSize", "fontFamily", "verticalAlign"]);
/** Attributes that an editor puts on what it draws, and that are no part of its document. */
const PASSING_ATTRIBUTE = /^(class|dir|draggable|contenteditable|data-(mce|cke|lexical)-.*)$/;

/** @param {AnyElement} editor @returns {Drawn[]} */
export function blocksOf(editor) {
  /** @type {Drawn[]} */
  const blocks = [];
  const holders = [editor];
  /** @type {Drawn | undefined} */
  let open;
  /** A line break or a collapsible space counts only once something follows it. @type {(() => void) | undefined} */
  let pending;

  const begin = () => (open ??= blocks[blocks.push(blockIn(holders[holders.length - 1], editor, blocks)) - 1]);
  const end = () => void (open = pending = undefined);
  /** @param {string} text @param {Facts.Run} style @param {Point} from @param {Point} to */
  const add = (text, style, from, to) => {
    const [{ runs, spans }, waiting] = [begin(), pending];
    pending = undefined;
    waiting?.();
    const last = runs.at(-1);
    if (last && text !== EMBED && String(last.marks) === String(style.marks)) last.text += text;
    else runs.push({ ...style, text });
    spans.push([from, to]);
  };
  const around = (/** @type {AnyElement} */ part) => {
    const [parent, index] = [part.parentNode ?? part, [...(part.parentNode?.childNodes ?? [])].indexOf(part)];
    return /** @type {[Point, Point]} */ ([
      [parent, index],
      [parent, index + 1],
    ]);
  };
  const styleIn = (/** @type {AnyElement} */ holder) => styleOf(holder, holders[holders.length - 1]);

  walkText(editor, {
    skips(part) {
      if (matches(part, "svg, [data-mce-bogus=all]") || isPlaceholder(part)) return true;
      const isFixed = matches(part, "[contenteditable=false]") && !one(part, "[contenteditable=true]");
      if (!isFixed && !matches(part, MEDIA)) return false;
      if (!part.checkVisibility() || !(matches(part, MEDIA) || one(part, MEDIA) || part.innerText.trim())) return true;
      const standsAlone = isBlock(getComputedStyle(part).display);
      if (standsAlone) end();
      add(EMBED, embedOf(part, styleIn(part.parentElement ?? editor)), ...around(part));
      if (standsAlone) end();
      return true;
    },
    onText(text, holder, { whiteSpace }, node) {
      const collapses = /^(normal|nowrap)$/.test(whiteSpace);
      if (collapses && !open && !/[^ \t\n]/.test(text)) return;
      const style = styleIn(holder);
      for (const { 0: found, index } of text.matchAll(collapses ? /[ \t\n]+|./gsu : /./gsu)) {
        if (/[\u200b\u2060\ufeff]/.test(found)) continue;
        const put = (/** @type {string} */ shown) => add(shown, style, [node, index], [node, index + found.length]);
        if (!collapses || !/^[ \t\n]/.test(found)) put(found === "\u00a0" ? " " : found);
        else if (open?.spans.length) pending ??= () => put(" ");
      }
    },
    onEnter(part, display) {
      if (part.localName === "br") {
        begin();
        pending?.();
        const style = styleIn(part.parentElement ?? editor);
        pending = () => add("\n", style, ...around(part));
      } else if (isBlock(display)) {
        end();
        holders.push(part);
      }
    },
    onLeave(part) {
      if (part !== holders.at(-1)) return;
      end();
      holders.pop();
    },
  });
  if (!blocks.length) begin();
  return blocks;
}

/** @param {string} display */
function isBlock(display) {
  return !/^(inline|contents|ruby)/.test(display);
}

/** A placeholder cannot be edited, and lets the pointer through. @param {AnyElement} part */
function isPlaceholder(part) {
  return matches(part, "[contenteditable=false]") && getComputedStyle(part).pointerEvents === "none";
}

/** @param {AnyElement} element @param {AnyElement} editor @param {Drawn[]} earlier @returns {Drawn} */
function blockIn(element, editor, earlier) {
  const line = [element, ...ancestorsOf(element)];
  const holders = line.slice(0, line.indexOf(editor));
  const nearest = (/** @type {string} */ selector) => holders.find((holder) => matches(holder, selector));
  const isFirstIn = (/** @type {AnyElement | null | undefined} */ holder) =>
    !holder?.contains(earlier.at(-1)?.element ?? null);
  const [style, own] = [getComputedStyle(element), getComputedStyle(editor)];
  const [cell, item] = [nearest("td, th"), nearest("li")];
  const isCode = nearest("pre, code") || (isMonospace(style) && !isMonospace(own));
  const kind = cell ? "cell" : (nearest("h1, h2, h3, h4, h5, h6")?.localName ?? (isCode ? "code" : "p"));
  const stated = holders.flatMap((holder) =>
    ["id", "style", "aria-checked"].map((name) =>
      holder
        .getAttribute(name)
        ?.replace(/white-space:[^;]*;?/, "")
        .trim(),
    ),
  );
  const isChecklist = matches(item ?? editor, "[data-list$=checked]");
  const alignment = style.textAlign.replace("left", "start") !== own.textAlign.replace("left", "start");
  return {
    ...{ element, spans: [], runs: [], kind },
    containers: containersOf(holders, earlier),
    isContinued: cell ? !isFirstIn(cell.parentElement) : !!item && !isFirstIn(item),
    extra: [
      ...stated,
      alignment && style.textAlign,
      isChecklist && item?.dataset.list,
      nearest("figcaption") && "caption",
    ]
      .filter(Boolean)
      .join(" "),
    classes: item ? [] : [...element.classList],
  };
}

/** The quotes and lists around a block, outermost first. @param {AnyElement[]} holders @param {Drawn[]} earlier @returns {string[]} */
function containersOf(holders, earlier) {
  const listOf = (/** @type {AnyElement} */ item) =>
    matches(item, "ol > li:not([data-list]), [data-list=ordered]") ? "ol" : "ul";
  const nested = holders.toReversed().flatMap((holder) => {
    if (holder.localName === "blockquote") return "blockquote";
    return holder.localName === "li" ? listOf(holder) : [];
  });
  // Some editors keep all items in one flat list, and only indent those that they show as nested.
  const item = holders.find((holder) => holder.localName === "li");
  if (!item || nested.length > 1) return nested;
  const indentOf = (/** @type {AnyElement} */ part) =>
    parseFloat(getComputedStyle(part).paddingInlineStart) + parseFloat(getComputedStyle(part).marginInlineStart);
  for (const block of earlier.toReversed()) {
    const other = /** @type {AnyElement | null} */ (block.element.closest("li"));
    if (!other) break;
    if (indentOf(other) < indentOf(item)) return [...block.containers, ...nested];
  }
  return nested;
}

/** @param {CSSStyleDeclaration} style */
function isMonospace(style) {
  return /monospace/.test(style.fontFamily);
}

/** How text that stands directly in `holder` is marked. @param {AnyElement} holder @param {AnyElement} block @returns {Facts.Run} */
function styleOf(holder, block) {
  const marks = new Set();
  /** @type {Facts.Run} */
  const run = { text: "", marks: [], attributes: {}, isFragile: false };
  for (let part = holder; part !== block && part.parentElement; part = part.parentElement) {
    const tag = part.localName;
    const [style, outer] = [getComputedStyle(part), getComputedStyle(part.parentElement)];
    if (Number(style.fontWeight) >= 600 && Number(outer.fontWeight) < 600) marks.add("strong");
    if (style.fontStyle === "italic" && outer.fontStyle !== "italic") marks.add("em");
    if (style.textDecorationLine.includes("line-through")) marks.add("strike");
    if (tag === "a" && part.getAttribute("href")) {
      marks.add(`link ${part.getAttribute("href")}`);
      Object.assign(run, attributesOf(part, /^(href|target|rel|title)$/));
      continue;
    }
    if (style.textDecorationLine.includes("underline")) marks.add("other underline");
    if (MARKS_BY_TAG.has(tag)) marks.add(MARKS_BY_TAG.get(tag));
    else if (tag !== "span") marks.add(`other ${tag}`);
    else if (isMonospace(style) && !isMonospace(outer)) marks.add("code");
    else {
      const differs = (/** @type {typeof LOOKS[number]} */ look) =>
        style[look] !== outer[look] && !/^(rgba\(0, 0, 0, 0\)|baseline)$/.test(style[look]);
      for (const look of LOOKS.filter(differs)) marks.add(`other ${style[look]}`);
    }
  }
  return { ...run, marks: [...marks].sort() };
}

/** Any attribute but the usual ones may stand for something that only the editor knows. @param {AnyElement} part @param {RegExp} usual */
function attributesOf(part, usual) {
  const names = part.getAttributeNames().filter((name) => !PASSING_ATTRIBUTE.test(name));
  const attributes = Object.fromEntries(names.map((name) => [name, part.getAttribute(name) ?? ""]));
  return { attributes, isFragile: !names.every((name) => usual.test(name)) };
}

/** @param {AnyElement} part @param {Facts.Run} style @returns {Facts.Run} */
function embedOf(part, style) {
  const media = matches(part, MEDIA) ? part : one(part, MEDIA);
  const address = media?.getAttribute("src") ?? "";
  const shown = address && address.length <= LONGEST_ADDRESS && !/[\s()]/.test(address) ? address : "embed";
  const words = (media ? (media.getAttribute("alt") ?? media.title) : part.innerText).replace(/[\s[\]\\*_`~]+/g, " ");
  const mark = media?.localName === "hr" ? "rule" : `embed ${shown} ${words.trim().slice(0, 100).trim()}`;
  const own = attributesOf(part, /^(src|alt|title|width|height)$/);
  const isFragile = mark !== "rule" && (own.isFragile || part.localName !== "img");
  return { ...own, isFragile, text: EMBED, marks: [...style.marks.filter((each) => /^link /.test(each)), mark].sort() };
}
