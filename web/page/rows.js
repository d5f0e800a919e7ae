// Which record a control belongs to. Lists reuse their elements for other records, so an element alone does not say.

import { ANY_CONTROL, labelOf } from "./reading/labels.js";
import { openerOfMenuAround } from "./menus.js";
import { holdsValue, nameOf } from "./reading/names.js";
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from "./reading/roles.js";
import { isInScope } from "./scope.js";
import { hasTwin } from "./seeing/surroundings.js";
import { textOf } from "./reading/text.js";
import { all, ancestorsOf, closestAcross, matches, neighboursOf, parentOf, windowOf } from "./tree.js";

export const ROW = "tr, li, article, [role=row], [role=listitem], [role=article]";
export const DIALOG = "dialog, [role=dialog], [role=alertdialog]";
/** A part of the page that is too large to be one record. A dialog may be one: "Delete Ann?" */
const SECTION = "body, main, form, nav, [role=menu], [role=listbox]";
const COLLECTION = "table, nav, [role=grid], [role=table]";
export const BOUNDARY = `${SECTION}, ${DIALOG}`;
/** Text that changes while the record stays the same. */
const PASSING_TEXT = "time, output, [role=timer], [role=status], [role=alert], [role=tooltip], [aria-live]";
const LONGEST_ROW = 300;
const LEVELS_SEARCHED = 5;

/** @typedef {Map<AnyElement, string>} Texts what each container was found to say, for one call */

/** @param {AnyElement} part */
export function isNoPartOfARecord(part) {
  return matches(part, PASSING_TEXT) || /^(button|menu)$/.test(roleOf(part)) || holdsValue(part);
}

/** A container's text, without its buttons and the values of its fields. @param {AnyElement} container @param {Texts} known */
function recordText(container, known) {
  let text = known.get(container);
  if (text === undefined) {
    known.set(
      container,
      (text = textOf(container, { skips: isNoPartOfARecord, limit: LONGEST_ROW }).replace(/^(\| )+/, "")),
    );
  }
  return text;
}

/** Whether a neighbouring box has a field of the same label, so that only the box tells the two apart. @param {AnyElement} box @param {string} label */
export function isRepeatedNextTo(box, label) {
  const neighbours = neighboursOf(box);
  const controls = neighbours.flatMap((neighbour) => all(neighbour, ANY_CONTROL).slice(0, 12));
  return controls.some((control) => labelOf(control) === label);
}

/**
 * The row that holds a control or, without one, the small box whose text says what the control is for.
 * @param {AnyElement} element @param {string} role @param {string} label @param {Texts} known
 * @returns {{box: AnyElement, text: string, isRow: boolean} | undefined}
 */
function rowOf(element, role, label, known) {
  const opener = openerOfMenuAround(element);
  if (opener) return rowOf(opener, "button", labelOf(opener), known);
  const saysMore = (/** @type {AnyElement} */ box) => !label.includes(recordText(box, known));
  const row = closestAcross(parentOf(element), (box) => matches(box, BOUNDARY) || (matches(box, ROW) && saysMore(box)));
  if (row && matches(row, ROW) && isInScope(row)) return { box: row, text: recordText(row, known), isRow: true };

  for (const box of ancestorsOf(element, LEVELS_SEARCHED)) {
    if (matches(box, SECTION)) break;
    if (FIELD_ROLES.has(role) ? hasTwin(box) && isRepeatedNextTo(box, label) : saysMore(box)) {
      const text = recordText(box, known);
      const isSmall = text.length < LONGEST_ROW && !box.querySelector("input, select, textarea");
      const isRecord = (isSmall || (hasTwin(box) && box.classList.length > 0)) && !box.querySelector(COLLECTION);
      return isRecord && isInScope(box)
        ? { box, text: FIELD_ROLES.has(role) ? text : fullTitle(box, text), isRow: false }
        : undefined;
    }
    if (matches(box, DIALOG)) break;
  }
  return undefined;
}

/** A section's bar may say only its kind, as "Paragraph" does, where its name also tells it from others of that kind. @param {AnyElement} bar @param {string} text */
function fullTitle(bar, text) {
  const section = closestAcross(bar, (up) => roleOf(up) === "region");
  const name = section && isInScope(section) ? nameOf(section) : "";
  return name.startsWith(text) ? name.slice(0, LONGEST_ROW) : text;
}

/** An element's role, what it is called, and its row. @param {AnyElement} element @param {Texts} [known] */
export function identityOf(element, known = new Map()) {
  const ownRole = roleOf(element);
  const isOperated = CONTROL_ROLES.has(ownRole);
  const isContainer =
    /dialog$|^(menu|table|grid|treegrid|tree|group)$/.test(ownRole) || (!isOperated && scrolls(element));
  const isRecord = ownRole === "row" || (ownRole === "listitem" && !element.closest("tr"));
  const role = isOperated || isContainer || isRecord ? ownRole || "group" : "generic";
  let name = labelOf(element, isOperated ? ownRole : role);
  if (!name && !isOperated && !isContainer) {
    name = role === "generic" ? textOf(element, { limit: LONGEST_ROW }) : recordText(element, known);
  }
  const hasNoRow = (isContainer && role !== "group") || isRecord;
  return { role, name, row: hasNoRow ? undefined : rowOf(element, role, name, known) };
}

/** @param {AnyElement} element */
function scrolls(element) {
  return /auto|scroll/.test(getComputedStyle(element).overflowY) && element.scrollHeight > element.clientHeight;
}

/** @param {AnyElement[]} elements */
export function identify(elements) {
  const known = new Map();
  return elements.map((element) => {
    const identity = element.isConnected && windowOf(element) ? identityOf(element, known) : null;
    return identity && { ...identity, row: identity.row?.text ?? "" };
  });
}
