// The facts of a grid whose cells may be edited, and which may draw only some of its rows and columns.
// `pagehand/page/grid_facts.py` says what each means.

import { ANY_FIELD, TEXT_ENTRY } from "./fields/box.js";
import { shownValue } from "./fields/value.js";
import { isSecret } from "./privacy.js";
import { numberOf, numberOrNull } from "./refs.js";
import { isDisabled, isField } from "./reading/roles.js";
import { DIALOG } from "./rows.js";
import { isInScope, isWithheld, scopeRoot } from "./scope.js";
import { soundsSecret } from "./secrets.js";
import { touches } from "./seeing/sight.js";
import { addressOf, findTable, scrollersOf } from "./tables.js";
import { squeeze, textOf } from "./reading/text.js";
import { activeElement, all, closestAcross, containsAcross, isRendered, matches, one, subtreeOf } from "./tree.js";
import { userEditsOf } from "./watch.js";

const ARIA_GRID = "[role=grid], [role=treegrid]";
const GRID = `table, [role=table], ${ARIA_GRID}`;
const ROW = "tr, [role=row]";
const CELL = "td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]";
const HEADING = "th:not([scope=row], td ~ *, :has(~ td)), [role=columnheader]";
const LONGEST_CELL = 300;

const stated = (/** @type {AnyElement} */ part, /** @type {string} */ name) =>
  Number(part.getAttribute(`aria-${name}`));
const cellsIn = (/** @type {AnyElement} */ row) =>
  all(row, CELL).filter((cell) => cell.closest(ROW) === row && isRendered(cell));

/** A grid's own rows, without those of its header. @param {AnyElement} grid */
function rowsIn(grid) {
  const rows = all(grid, ROW).filter((row) => !row.parentElement?.closest(ROW)?.closest(GRID)?.isSameNode(grid));
  const heads = rows.filter((row) => one(row, HEADING));
  // A header may also have a row of filters, in the group of its headings.
  const groups = heads.map((head) => head.parentElement).filter((group) => !group?.contains(rows.at(-1) ?? null));
  return { heads: rows.filter((row) => heads.includes(row) || groups.includes(row.parentElement)), rows };
}

/** Whether this is a row of a grid whose cells take the focus, as those that can be edited do. @param {AnyElement} row */
export function isWorkedByCell(row) {
  if (!row.closest(ARIA_GRID) || one(row, HEADING) || !one(row, `:is(${CELL})[tabindex]`)) return false;
  const isWeek = row.childElementCount >= 7 && [...row.children].every((day) => /^\s*\d?\d?\s*$/.test(day.textContent));
  return !isWeek;
}

/** The true size of a grid that draws only some of its rows, as states for its line. @param {AnyElement} grid */
export function sizeOf(grid) {
  if (!matches(grid, `${ARIA_GRID}, [aria-rowcount]`)) return [];
  const { heads, rows } = rowsIn(grid);
  const body = rows.filter((row) => !heads.includes(row));
  const count = (/** @type {AnyElement[]} */ some) => new Set(some.map((row) => stated(row, "rowindex") || row)).size;
  const total = stated(grid, "rowcount") - count(heads);
  if (total > 0) return total > count(body) ? [`rows=${total}`, "partly drawn"] : [];
  const [, scroller] = body.length ? scrollersOf(grid) : [];
  if (!scroller || !grid.contains(scroller)) return [];
  const height = body.reduce((sum, row) => sum + row.getBoundingClientRect().height, 0) / body.length;
  const estimate = Math.round(scroller.scrollHeight / height);
  return height && estimate > 1.2 * count(body) + 3 ? [`rows=about ${estimate}`, "partly drawn"] : [];
}

/** The field that holds a cell's value. A box beside other words only selects the row. @param {AnyElement} cell */
function fieldIn(cell) {
  const isOwn = (/** @type {AnyElement} */ part) =>
    isRendered(part) &&
    !matches(part, "[aria-hidden=true]") &&
    (typeof shownValue(part) !== "boolean" || !textOf(cell));
  return cell.isContentEditable ? cell : all(cell, ANY_FIELD).find(isOwn);
}

/** @param {AnyElement} cell */
function textOfCell(cell) {
  const field = fieldIn(cell);
  if (isWithheld(cell) || (field && isSecret(field))) return "[private]";
  const text = field ? String(shownValue(field) ?? "") : textOf(cell, { limit: LONGEST_CELL });
  return squeeze(text || cell.getAttribute("aria-checked")).slice(0, LONGEST_CELL);
}

/** Gives the grid's headings, and what describes its rows. @param {AnyElement} grid */
function readerOf(grid) {
  const { heads, rows } = rowsIn(grid);
  const headings = heads
    .flatMap(cellsIn)
    .filter((cell) => matches(cell, HEADING) && Math.max(stated(cell, "colspan"), cell.colSpan ?? 1) === 1)
    .map((cell, index) => ({ cell, box: cell.getBoundingClientRect(), place: stated(cell, "colindex") || index + 1 }));
  const isNumbered = headings.some(({ cell }) => stated(cell, "colindex"));
  /** Where a grid does not number its columns, a cell belongs to the heading that it stands under. @param {AnyElement} cell @param {number} index @param {AnyElement[]} cells */
  const placeOf = (cell, index, cells) => {
    if (isNumbered && stated(cell, "colindex")) return stated(cell, "colindex");
    if (!headings.length || (heads.length === 1 && cells.length === headings.length)) return index + 1;
    const { left, right } = cell.getBoundingClientRect();
    const distance = (/** @type {{box: DOMRect}} */ { box }) => Math.abs(box.left - left) + Math.abs(box.right - right);
    return headings.reduce((best, each) => (distance(each) < distance(best) ? each : best)).place;
  };
  const [across, down] = scrollersOf(grid);
  const isPage = down === grid.ownerDocument.scrollingElement;
  const origin = (down && !isPage ? down.getBoundingClientRect().top : 0) - (down?.scrollTop ?? 0);
  const body = rows.filter((row) => !heads.includes(row) && isRendered(row) && isInScope(row));
  // A grid with pinned columns may draw a row in several pieces.
  const pieces = Map.groupBy(body, (row) => stated(row, "rowindex") || row);
  /** @param {AnyElement} row @returns {Facts.GridRow} */
  const describeRow = (row) => {
    const { top, height } = row.getBoundingClientRect();
    const cells = (pieces.get(stated(row, "rowindex") || row) ?? []).flatMap(cellsIn).map((cell, index, own) => ({
      element: numberOf(cell),
      place: placeOf(cell, index, own),
      text: textOfCell(cell),
    }));
    return { number: stated(row, "rowindex"), top: top - origin, height, cells };
  };
  return { heads, headings, pieces, describeRow, across, down };
}

/** @param {AnyElement} grid @returns {Facts.DrawnGrid} */
export function describeGrid(grid) {
  const { heads, headings, pieces, describeRow, across, down } = readerOf(grid);
  const active = activeElement();
  return {
    headings: headings.map(({ cell, place }) => {
      return { element: numberOf(cell), place, text: textOf(cell, { limit: LONGEST_CELL }) };
    }),
    rows: [...pieces.values()].map(([row]) => describeRow(row)).sort((one, other) => one.top - other.top),
    rowCount: stated(grid, "rowcount") - new Set(heads.map((row) => stated(row, "rowindex") || row)).size,
    window: {
      ...{ x: across?.scrollLeft ?? 0, y: down?.scrollTop ?? 0 },
      ...{ width: across?.clientWidth ?? 0, height: down?.clientHeight ?? 0 },
    },
    width: across?.scrollWidth ?? 0,
    height: down?.scrollHeight ?? 0,
    columnCount: Math.max(stated(grid, "colcount"), new Set(headings.map(({ place }) => place)).size),
    isBusy: matches(grid, "[aria-busy=true]") || !!one(grid, "[aria-busy=true]"),
    isUserEditing: !!active && containsAcross(grid, active) && !!active.closest(CELL) && isTypedIn(active),
  };
}

/** @param {AnyElement} field */
function isTypedIn(field) {
  return userEditsOf(field) > 0 && (field.isContentEditable || matches(field, TEXT_ENTRY));
}

/** @param {AnyElement[]} rows @returns {(Facts.SeenRow | null)[]} */
export function seenRows(rows) {
  const known = new Map();
  return rows.map((row) => {
    const nearest = closestAcross(row, GRID);
    if (!nearest) return null;
    if (!known.has(nearest)) {
      const grid = findTable(nearest) ?? nearest;
      known.set(nearest, { grid: numberOf(grid), address: addressOf(grid), ...readerOf(grid) });
    }
    const { grid, address, describeRow, across } = known.get(nearest);
    return { grid, address, x: across?.scrollLeft ?? 0, row: describeRow(row) };
  });
}

export function gridsOnPage() {
  const grids = subtreeOf(scopeRoot()).filter((part) => matches(part, GRID) && isRendered(part) && isInScope(part));
  return [...new Set(grids.map((grid) => numberOf(findTable(grid) ?? grid)))];
}

/** @param {AnyElement} field @param {AnyElement} cell */
function liesOver(field, cell) {
  if (containsAcross(cell, field)) return true;
  const [own, box] = [field.getBoundingClientRect(), cell.getBoundingClientRect()];
  const dialog = closestAcross(field, DIALOG);
  const isInForm = dialog && !containsAcross(dialog, cell) && all(dialog, ANY_FIELD).filter(isRendered).length > 1;
  return !isInForm && !field.closest(CELL) && touches(own, box);
}

/** @param {AnyElement} cell @param {AnyElement} heading @returns {Facts.CellState} */
export function stateOfCell(cell, heading) {
  const [field, active, row] = [fieldIn(cell), activeElement(), cell.closest(ROW)];
  const saying = closestAcross(cell, `[aria-readonly], ${GRID}`)?.getAttribute("aria-readonly");
  // A grid may let only the cells that can be edited take the focus.
  const isPassedOver = !cell.hasAttribute("tabindex") && !!row && isWorkedByCell(/** @type {AnyElement} */ (row));
  return {
    field: numberOrNull(field),
    focusedField: numberOrNull(active && isField(active) && liesOver(active, cell) ? active : null),
    isReadonly: field
      ? isDisabled(field)
      : (saying ?? heading.getAttribute("aria-readonly")) === "true" || isPassedOver,
    isSecret: soundsSecret(heading.textContent),
  };
}
