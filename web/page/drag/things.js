// What can be dragged, by which part, and among which others. ARIA has no role for this, so it goes by the signs that a
// page gives: the `draggable` attribute, a role's description, the cursor, and a list that a script has made sortable.

import { shownValue } from "../fields/value.js";
import { childrenAsSeen } from "../seeing/layout.js";
import { nameOf } from "../reading/names.js";
import { isSecret } from "../privacy.js";
import { numberOf } from "../refs.js";
import { CELL_ROLES, isField, roleOf } from "../reading/roles.js";
import { DIALOG } from "../rows.js";
import { isInScope } from "../scope.js";
import { hasTwin } from "../seeing/surroundings.js";
import { squeeze, textOf } from "../reading/text.js";
import {
  all,
  ancestorsOf,
  childrenOf,
  closestAcross,
  containsAcross,
  isElement,
  isRendered,
  matches,
  one,
  parentOf,
  subtreeOf,
} from "../tree.js";

const SAYS_DRAGGABLE = `[draggable=true], [aria-grabbed], [aria-roledescription*=sort i], [aria-roledescription*=drag i]`;
const GRABBING_CURSOR = /^(-webkit-)?(grab|move|all-scroll)$/;
const SLIDER = "[role=slider], [type=range], [role=separator], [role=scrollbar]";
const LEVELS_TO_AN_ITEM = 5;
const [LONGEST_ITEM, LONGEST_ZONE] = [300, 50_000];

const sortings = new Map();

/**
 * The options of a script that has made this list sortable. Such scripts keep them on the list, or in a table there.
 * @param {any} list @returns {{handle?: unknown, draggable?: unknown, items?: unknown, disabled?: unknown} | undefined}
 */
function sortingOf(list) {
  // Each child asks this of its parent. What was found is dropped as soon as the page's own code can run again.
  if (!sortings.size) queueMicrotask(() => sortings.clear());
  if (!sortings.has(list)) sortings.set(list, optionsKeptOn(list));
  return sortings.get(list);
}

/** @param {any} list */
function optionsKeptOn(list) {
  for (const key of list ? Object.keys(list) : []) {
    const kept = list[key];
    const isTable = kept && Object.getPrototypeOf(kept) === Object.prototype;
    for (const [name, value] of [[key, kept], ...(isTable ? Object.entries(kept) : [])]) {
      if (/sortable/i.test(name) && value?.options) return value.options;
    }
  }
  return undefined;
}

/** @param {AnyElement} element @param {unknown} selector one of a script's options, which may be anything */
function fits(element, selector) {
  const text = typeof selector === "string" ? selector.replace(/^\s*>/, "") : "";
  return text !== "" && CSS.supports(`selector(:is(${text}))`) && matches(element, `:is(${text})`);
}

/** @param {AnyElement} element */
function isSortedByScript(element) {
  const sorting = sortingOf(element.parentElement);
  return !!sorting && !sorting.disabled && fits(element, sorting.draggable ?? sorting.items ?? "*");
}

/** Whether the element is where a drag begins. @param {AnyElement} element @param {string} [cursor] its own, if known */
function isGrip(element, cursor = getComputedStyle(element).cursor) {
  if (element.hasAttributes() && matches(element, SAYS_DRAGGABLE)) return true;
  if (!GRABBING_CURSOR.test(cursor) || matches(element, SLIDER)) return false;
  const parent = parentOf(element);
  return !parent || getComputedStyle(parent).cursor !== cursor;
}

/** @param {AnyElement} element */
function hasWords(element) {
  return /[\p{L}\d]/u.test(textOf(element, { limit: 40 }).replace(/^(drag|move|reorder)$/i, ""));
}

/** What moves when this part is dragged: itself, or what it is the handle or the title of. @param {AnyElement} part @returns {AnyElement} */
function itemAround(part) {
  const around = [part, ...ancestorsOf(part, LEVELS_TO_AN_ITEM)];
  let item = hasTwin(part) && part.querySelector("img") ? part : (around.find(hasWords) ?? part);
  const isTitle = item === part && !hasTwin(part) && !part.previousElementSibling && part.nextElementSibling;
  if (isTitle && !matches(part, `li, tr, ${SAYS_DRAGGABLE}`)) item = around[1];
  if (item !== part && CELL_ROLES.has(roleOf(item))) return closestAcross(item, "tr, [role=row]") ?? item;
  // A list may put each of its items in wrappers.
  for (const box of around.slice(around.indexOf(item))) {
    if (hasTwin(box) || matches(box, "li")) return box;
    const parent = parentOf(box);
    if (parent?.childElementCount !== 1 || matches(parent, "ul, ol") || parent.offsetHeight > box.offsetHeight + 16)
      break;
  }
  return item;
}

/** The item that can be dragged by this very element, if there is one. @param {AnyElement} element @param {string} [cursor] */
export function itemDraggedBy(element, cursor) {
  if (isSortedByScript(element)) return element;
  if (!isGrip(element, cursor)) return undefined;
  const item = ancestorsOf(element, 4 * LEVELS_TO_AN_ITEM).find(isSortedByScript);
  if (item && !hasWords(element)) return item;
  // The hand also shows over a map, a slider's thumb and a dialog's title, and none of those is among others of its kind.
  const own = itemAround(element);
  const isOneOfMany = matches(element, SAYS_DRAGGABLE) || hasTwin(own) || matches(own, "li, tr");
  return isOneOfMany && !matches(own, DIALOG) && !own.querySelector(SLIDER) ? own : undefined;
}

/** Whether a script has made the element a list that items can be dropped in. @param {AnyElement} element */
export function takesItems(element) {
  return sortingOf(element) !== undefined;
}

/** The part of an item by which a user would take it. @param {AnyElement} item @returns {AnyElement | undefined} */
function gripOf(item) {
  const handle = isSortedByScript(item) && sortingOf(item.parentElement)?.handle;
  if (handle) return subtreeOf(item).find((part) => fits(part, handle) && isRendered(part));
  return subtreeOf(item).find((part) => isRendered(part) && itemDraggedBy(part) === item);
}

/** @param {AnyElement} element an item, or anything in one @returns {Facts.Movable} */
export function movableOf(element) {
  const own = itemDraggedBy(element);
  // A small box is searched for a handle. A large one would only give that of some other item.
  const isItem = (/** @type {AnyElement} */ box, /** @type {number} */ level) =>
    itemDraggedBy(box) === box || (level <= LEVELS_TO_AN_ITEM && hasTwin(box) && gripOf(box));
  const marked = own ?? [element, ...ancestorsOf(element)].find(isItem);
  const item = marked ?? closestAcross(element, "li, tr, [role=row], [role=listitem]") ?? itemAround(element);
  return {
    item: numberOf(item),
    grip: numberOf(own && own !== element && !isSortedByScript(own) ? element : (gripOf(item) ?? element)),
    list: numberOf(parentOf(item) ?? item),
    text: textOfItem(item),
    name: nameOfItem(item),
    isMarked: marked !== undefined,
  };
}

/** All that tells one item from another. A list may keep its elements in place, and move only what they show. @param {AnyElement} item */
function textOfItem(item, limit = LONGEST_ITEM) {
  const parts = all(item, "img[alt], input, textarea, select").filter((part) => isInScope(part) && !isSecret(part));
  const values = parts.map((part) => part.alt || (isField(part) && isRendered(part) ? shownValue(part) : ""));
  return squeeze([textOf(item, { limit }), ...values].join(" ")).slice(0, limit);
}

/** What a person would call an item: its name, that of a box that fills it, or its words apart from its buttons. @param {AnyElement} item */
function nameOfItem(item) {
  const box = one(item, "section, fieldset, [role=region], [role=group]");
  const stated = nameOf(item, "generic") || (box && box.offsetHeight > 0.8 * item.offsetHeight ? nameOf(box) : "");
  const words = textOf(item, { skips: (part) => roleOf(part) === "button", limit: LONGEST_ITEM });
  return stated || words.replace(/^[^\p{L}\d]+ /u, "") || textOfItem(item);
}

/**
 * The children of a list that are of this item's kind. While a drag goes on they are drawn out of their order.
 * @param {AnyElement} list @param {AnyElement} like @param {boolean} isDragging @returns {Facts.Item[]}
 */
export function itemsIn(list, like, isDragging) {
  const style = getComputedStyle(list);
  const children = isDragging ? childrenOf(list) : childrenAsSeen(list, style, style.display).filter(isElement);
  const isAlike = (/** @type {AnyElement} */ child) =>
    takesItems(list)
      ? child === like || isSortedByScript(child)
      : (child.localName === like.localName && child.classList[0] === like.classList[0]) || gripOf(child);
  return children
    .filter((child) => isRendered(child) && isAlike(child))
    .map((child) => {
      const { left, top, width, height } = child.getBoundingClientRect();
      return { element: numberOf(child), text: textOfItem(child), left, top, width, height };
    });
}

/** Where something goes that is dropped "into" the element. A heading stands for what it heads. @param {AnyElement} element @returns {AnyElement} */
function zoneMeantBy(element) {
  if (takesItems(element)) return element;
  const title = closestAcross(element, "h1, h2, h3, h4, h5, h6, [role=heading]");
  const isBeside = (/** @type {AnyElement} */ part) => !containsAcross(part, title) && takesItems(part);
  const headed = title && ancestorsOf(title, 3).find((box) => box.offsetHeight > 2 * title.offsetHeight);
  const box = headed && headed.querySelectorAll(title.localName).length === 1 ? headed : element;
  const after = /** @type {AnyElement | null} */ (title?.nextElementSibling ?? null);
  if (after && (takesItems(after) || (box === element && matches(after, "ul, ol")))) return after;
  const lists = subtreeOf(box).filter(isBeside);
  return lists.length === 1 ? lists[0] : box;
}

/** @param {AnyElement} element @returns {Facts.Zone} */
export function zoneOf(element) {
  const zone = zoneMeantBy(element);
  return { element: numberOf(zone), name: zone === element ? nameOfZone(zone) : "", isList: takesItems(zone) };
}

/** @param {AnyElement} zone */
export function nameOfZone(zone) {
  const before = /** @type {AnyElement | null} */ (zone.previousElementSibling);
  const isTitle = before && takesItems(zone) && !takesItems(before) && before.offsetHeight < 80;
  return nameOf(zone) || (isTitle ? textOf(before, { limit: 80 }) : "");
}

/** @param {AnyElement} zone @param {AnyElement} item @returns {Facts.Contents} */
export function contentsOf(zone, item) {
  return { text: textOfItem(zone, LONGEST_ZONE), holdsItem: containsAcross(zone, item) };
}
