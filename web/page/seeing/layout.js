// Where things stand for the eye, which is not always where they stand in the markup.

import { childNodesOf, isElement, parentOf } from "../tree.js";

/** A cell of a row, as it was read. @typedef {{text: string, element: AnyElement}} Cell */

/** A grid that draws only some of its columns may state any index, and a cell may span any number. */
const WIDEST_GAP = 30;

/** The cells that reach down into later rows, by their column, for each group of rows. @typedef {Map<AnyElement | null, {text: string, rows: number}[]>} Spans */

/**
 * An element's children in the order in which they are seen. A virtual list moves its rows about and leaves the markup
 * as it was, and flex and grid layouts can reorder their items.
 * @param {AnyElement} element @param {CSSStyleDeclaration} style @param {string} display
 */
export function childrenAsSeen(element, style, display) {
  const children = childNodesOf(element);
  if (element.localName === "details" && !element.open)
    return children.filter((child) => child.localName === "summary");
  const elements = children.length > 1 ? children.filter(isElement) : [];
  if (elements.length < 2) return children;
  const sample = elements[elements.length >> 1];
  const kindOf = (/** @type {AnyElement} */ item) =>
    item.getAttribute("role") ?? `${item.localName}.${item.classList[0]}`;
  const isPlacedFreely = (/** @type {AnyElement} */ item) => {
    const { position, transform } = getComputedStyle(item);
    return position === "absolute" || transform !== "none";
  };
  const isReordered =
    /flex|grid/.test(display) &&
    (style.flexDirection.endsWith("reverse") || elements.some((item) => getComputedStyle(item).order !== "0"));
  if (!isReordered && !isPlacedFreely(sample)) return children;

  const moved = new Set(
    elements.filter((item) => kindOf(item) === kindOf(sample) && (isReordered || isPlacedFreely(item))),
  );
  const forward = style.direction === "rtl" ? -1 : 1;
  const sorted = [...moved]
    .map((item) => ({ item, box: item.getBoundingClientRect() }))
    .sort(({ box: one }, { box: other }) => {
      const isSameLine = Math.abs(one.top - other.top) <= Math.min(one.height, other.height) / 2;
      return isSameLine ? forward * (one.left - other.left) : one.top - other.top;
    });
  let next = 0;
  return children.map((child) => (moved.has(child) ? sorted[next++].item : child));
}

/**
 * The texts of a row, each at the index of its own column. A cell that spans rows is said again in each of them.
 * @param {AnyElement} row @param {Cell[]} cells @param {Spans} spans
 */
export function inColumns(row, cells, spans) {
  const above = spans.get(parentOf(row)) ?? [];
  /** @type {string[]} */
  const texts = [];
  const takeFromAbove = () => {
    for (let span; (span = above[texts.length])?.rows > 0; span.rows--) texts.push(span.text);
  };
  for (const { text, element } of cells) {
    takeFromAbove();
    const stated = (/** @type {string} */ name) => Number(element.getAttribute(name));
    const gap = stated("aria-colindex") - 1 - texts.length;
    if (gap > 0 && gap <= WIDEST_GAP) texts.push(...Array(gap).fill(""));
    // A span of no rows reaches to the end of its group.
    const rows = (element.rowSpan ?? (stated("aria-rowspan") || 1)) || Infinity;
    const columns = Math.min(element.colSpan ?? (stated("aria-colspan") || 1), WIDEST_GAP);
    for (let column = 0; column < columns; column++) {
      const said = column ? "" : text.replaceAll("|", "\\|");
      if (rows > 1) spans.set(parentOf(row), Object.assign(above, { [texts.length]: { text: said, rows: rows - 1 } }));
      texts.push(said);
    }
  }
  for (takeFromAbove(); texts.length < above.length; takeFromAbove()) texts.push("");
  return texts;
}

/** The heading in a table's first row that a cell stands under. @param {AnyElement} cell @returns {AnyElement | undefined} */
export function headingAbove(cell) {
  const first = cell.closest("table, [role=table], [role=grid], [role=treegrid]")?.querySelector("tr, [role=row]");
  if (!first || first.contains(cell)) return undefined;
  const middle = cell.getBoundingClientRect().left + Math.min(cell.offsetWidth / 2, 8);
  const headings = /** @type {AnyElement[]} */ ([...first.querySelectorAll("th, [role=columnheader]")]);
  return headings.find((heading) => {
    const { left, right } = heading.getBoundingClientRect();
    return left <= middle && middle < right;
  });
}
