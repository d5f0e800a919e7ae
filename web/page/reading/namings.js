// What tells one field from all others on a card: its label, and the record that it belongs to.

import { membersOf, RADIO } from "../fields/groups.js";
import { labelOf, labelOfGroup } from "./labels.js";
import { headingAbove } from "../seeing/layout.js";
import { nameOf } from "./names.js";
import { numberOf } from "../refs.js";
import { BOUNDARY, identityOf, isNoPartOfARecord, isRepeatedNextTo, ROW } from "../rows.js";
import { isInScope } from "../scope.js";
import { squeeze, textOf } from "./text.js";
import { ancestorsOf, childrenOf, closestAcross, isRendered, matches, one, parentOf } from "../tree.js";

const HEADING = "h1, h2, h3, h4, h5, h6, legend, [role=heading]";
const FIELD = "input:not([type=hidden]), select, textarea, [role=combobox], [role=textbox]";
const LONGEST_NAME = 300;
const LEVELS_SEARCHED = 6;

/** @param {AnyElement} field @returns {Facts.Naming} */
export function namingOf(field) {
  const { name, row } = identityOf(field);
  const label = (matches(field, RADIO) && labelOfGroup(membersOf(field).members)) || name;
  const box = row?.box ?? closestAcross(parentOf(field), `${ROW}, ${BOUNDARY}`);
  if (!box || !isInScope(box) || (!row && !matches(box, ROW))) return { label, record: null };
  const cells = cellsOf(box);
  const fellows = childrenOf(parentOf(box) ?? box).filter((other) => other === box || one(other, FIELD));
  const rows = fellows.filter(isRendered);
  // Reading a row as it is seen is slow, so that is done only for those whose markup has the first word.
  const word = cells[0]?.split(" ")[0];
  const alike = word ? rows.filter((other) => other !== box && other.textContent.includes(word)) : [];
  const record = {
    element: numberOf(box),
    cells,
    sharedCells: Math.max(0, ...alike.map((other) => countShared(cells, cellsOf(other)))),
    isOneOfMany: isRepeatedNextTo(box, labelOf(field)),
    position: rows.indexOf(box) + 1,
    section: sectionOf(box),
  };
  return { label, record };
}

/** @type {WeakMap<AnyElement, string[]> | undefined} */
let knownCells;

/** Its heading or else its texts, without its labels. They are kept until the page's own code can run. @param {AnyElement} box */
function cellsOf(box) {
  if (!knownCells) queueMicrotask(() => (knownCells = undefined));
  let cells = (knownCells ??= new WeakMap()).get(box);
  if (!cells) {
    const skips = (/** @type {AnyElement} */ part) =>
      part.localName === "label" || isNoPartOfARecord(part) || isOnlyAField(part);
    const heading = matches(box, "tr, [role=row]") ? null : one(box, HEADING);
    const text = textOf(heading ?? box, { skips, limit: LONGEST_NAME });
    knownCells.set(box, (cells = text.split("|").map(squeeze).filter(Boolean)));
  }
  return cells;
}

/** Whatever else a field's cell says belongs to its widget, if its column has a heading. @param {AnyElement} part */
function isOnlyAField(part) {
  return part.localName === "td" && Boolean(one(part, FIELD) && headingAbove(part));
}

/** @param {string[]} cells @param {string[]} others */
function countShared(cells, others) {
  const first = cells.findIndex((cell, index) => cell !== others[index]);
  return first < 0 ? cells.length : first;
}

/** The name of the table or the group that holds a record. @param {AnyElement} box */
function sectionOf(box) {
  for (const holder of ancestorsOf(box, LEVELS_SEARCHED).filter(isInScope)) {
    const heading = childrenOf(holder).find((child) => matches(child, HEADING));
    const name = nameOf(holder) || (heading && !matches(holder, "body, main") && textOf(heading));
    if (name || matches(holder, BOUNDARY)) return name || "";
  }
  return "";
}
