// What a field opens: found by its ARIA links where it has them, and otherwise as what has appeared beside it.

import { numberOf, numberOrNull } from "../refs.js";
import { isDisabled } from "../reading/roles.js";
import { isOurs, isWithheld } from "../scope.js";
import { squeeze, textOf, wordsIn } from "../reading/text.js";
import {
  activeElement,
  byIds,
  childrenOf,
  closestAcross,
  containsAcross,
  descendantsOf,
  isRendered,
  matches,
  parentOf,
  subtreeOf,
} from "../tree.js";
import { boxOf, TEXT_ENTRY } from "./box.js";
import { leadsAway } from "./facts.js";
import { entryOf, isChosen } from "./value.js";

const OPTION = "[role=option], [role=treeitem], [role=menuitem], [role=menuitemcheckbox], [role=menuitemradio]";
const A_LIST = "[role=listbox], [role=tree], [role=menu], [role=grid], [role=dialog]";
/** How far from its field a popup with no ARIA may be drawn. */
const NEAR_PIXELS = 80;

/** What was drawn before the field that is being filled was touched. @type {WeakSet<AnyElement>} */
let drawnBefore = new WeakSet();

/** Call `visit` on each drawn element, and go inside those for which it gives true. @param {AnyElement} parent @param {(part: AnyElement) => unknown} visit */
function visitDrawn(parent, visit) {
  for (const part of childrenOf(parent)) {
    if (!isOurs(part) && part.localName !== "svg" && isRendered(part) && visit(part)) visitDrawn(part, visit);
  }
}

/** @param {AnyElement} field */
export function noteWhatIsDrawn(field) {
  drawnBefore = new WeakSet();
  visitDrawn(field.ownerDocument.documentElement, (part) => drawnBefore.add(part));
}

/** The outermost elements of whatever the field has open. @param {AnyElement} field @returns {AnyElement[]} */
export function popupsOf(field) {
  if (matches(field, "[role=listbox]:not([aria-haspopup])")) return [field];
  const linked = [field, entryOf(field) ?? field]
    .flatMap((part) => [...byIds(part, "aria-controls"), ...byIds(part, "aria-owns")])
    .filter((popup) => isRendered(popup) && !containsAcross(popup, field));
  const found = linked.length ? linked.map((popup) => drawnPartOf(popup, field)) : newcomersNear(field);
  return [...new Set(found)].filter((popup) => !isWithheld(popup));
}

/** A virtual list may keep an empty listbox for screen readers, and draw its rows beside that. @param {AnyElement} popup @param {AnyElement} field */
function drawnPartOf(popup, field) {
  const parent = parentOf(popup);
  return popup.offsetHeight === 0 && parent && !containsAcross(parent, field) ? parent : popup;
}

/** @param {AnyElement} field */
function newcomersNear(field) {
  const box = boxOf(field).getBoundingClientRect();
  const isNear = (/** @type {AnyElement} */ part) => {
    const { top, bottom, left, right } = part.getBoundingClientRect();
    const gap = Math.max(top - box.bottom, box.top - bottom, left - box.right, box.left - right);
    return gap < NEAR_PIXELS;
  };
  const floats = (/** @type {AnyElement} */ part) => /absolute|fixed/.test(getComputedStyle(part).position);
  /** @type {AnyElement[]} */
  const found = [];
  visitDrawn(field.ownerDocument.documentElement, (part) => {
    if (drawnBefore.has(part) || containsAcross(part, field)) return true;
    // Rows that arrive in the page's own flow are results or content, and no part of the field.
    const layer = closestAcross(part, (up) => containsAcross(up, field) || floats(up));
    const isFloating = layer && !containsAcross(layer, field);
    const isPopup = matches(part, A_LIST) || (isFloating && part.offsetHeight > 0 && isNear(part));
    if (isPopup) found.push(part);
    return !isPopup;
  });
  return found;
}

/** The options that are drawn now. Where none has a role, each row of clickable text is one. @param {AnyElement[]} popups */
function optionsIn(popups) {
  const parts = popups.flatMap(subtreeOf);
  const isDrawn = (/** @type {AnyElement} */ part) =>
    isRendered(part) &&
    !(parentOf(part)?.offsetWidth === 0 && getComputedStyle(parentOf(part) ?? part).overflow === "hidden");
  const options = parts.filter((part) => matches(part, OPTION) && isDrawn(part));
  if (options.length) return options;
  const rows = popups.flatMap((popup) => wordsIn(popup).map(({ holder }) => rowAround(holder, popup)));
  return [...new Set(rows)].filter((row) => row !== null);
}

/** @param {AnyElement} holder @param {AnyElement} popup */
function rowAround(holder, popup) {
  const isClickable = (/** @type {AnyElement} */ part) => /pointer|not-allowed/.test(getComputedStyle(part).cursor);
  if (closestAcross(holder, (part) => part === popup || matches(part, "button")) !== popup) return null;
  if (!isClickable(holder))
    return holder.closest("li") ?? (holder !== popup && matches(holder, "[tabindex]") ? holder : null);
  let row = holder;
  for (let parent; row !== popup && (parent = parentOf(row)) && isClickable(parent); row = parent) {
    // The pointer cursor is inherited, so a whole list may have it. Its rows are siblings that look alike.
    const alike = childrenOf(parent).filter(
      (child) => child.classList[0] === row.classList[0] && child.offsetTop !== row.offsetTop,
    );
    if (alike.length > 0) break;
  }
  return row;
}

/** @param {AnyElement} option @returns {Facts.Option} */
function describeOption(option) {
  const skips = (/** @type {AnyElement} */ part) => matches(part, "[aria-hidden=true], [role=group], [role=menu], svg");
  const words = wordsIn(option, skips);
  const label = textOf(option, { skips }) || squeeze(option.getAttribute("aria-label"));
  const code = option.getAttribute("data-value") ?? option.getAttribute("value");
  const lineOf = (/** @type {AnyElement} */ holder) =>
    closestAcross(holder, (part) => part === option || !/^(inline|contents)$/.test(getComputedStyle(part).display));
  const lines = words.length > 1 ? words.map(({ holder }) => textOf(lineOf(holder) ?? holder, { skips })) : [];
  const target = words[0]?.holder.localName === "slot" ? option : (words[0]?.holder ?? option);
  return {
    ...{ element: numberOf(target), label, lines: [...new Set(lines)], code: code ?? "" },
    isChosen: isChosen(option),
    isDisabled: isDisabled(option) || getComputedStyle(option).cursor === "not-allowed",
    isBlank: code === "" || /^[-–—\s]*$/.test(label),
    isLink: leadsAway(target),
  };
}

/** @param {AnyElement} field @returns {Facts.Popup} */
export function describePopup(field) {
  const popups = popupsOf(field);
  const parts = popups.flatMap(subtreeOf);
  const options = optionsIn(popups);
  const active = activeElement();
  const entry = entryOf(field);
  const isTypeable = (/** @type {AnyElement | null | undefined} */ part) =>
    part && matches(part, TEXT_ENTRY) && !part.readOnly;
  const hasMovedFocus = active && (!drawnBefore.has(active) || (active !== field && parts.includes(active)));
  const search = [hasMovedFocus ? active : null, entry, ...parts.filter(isRendered)].find(isTypeable);
  const stated = [field, entry].map((part) => part?.getAttribute("aria-expanded")).find(Boolean);
  const busy = "[aria-busy=true], [role=progressbar], progress";
  const scroller = scrollerOf(field, options);
  const depthOf = (/** @type {AnyElement} */ part, /** @type {"top" | "bottom"} */ edge) =>
    scroller ? part.getBoundingClientRect()[edge] - scroller.getBoundingClientRect().top + scroller.scrollTop : 0;
  const [first, last] = [options[0], options[options.length - 1]];
  // A list that is still growing into view is drawn smaller than it is.
  const scale = scroller ? scroller.getBoundingClientRect().height / scroller.offsetHeight : 1;
  const drawn = scroller ? (depthOf(last, "bottom") - depthOf(first, "top")) / scale : 0;
  const isVirtual = !!scroller && scroller.scrollHeight - drawn > 3 * last.offsetHeight;
  return {
    element: numberOrNull(popups[0] !== field && popups[0]?.offsetHeight > 0 ? popups[0] : null),
    isOpen: stated ? stated === "true" : options.length > 0,
    isMultiple: [field, ...parts].some((part) => matches(part, "[aria-multiselectable=true]")),
    isBusy: [field, ...parts, ...descendantsOf(boxOf(field))].some((part) => matches(part, busy) && isRendered(part)),
    holdsFocus: Boolean(hasMovedFocus),
    search: numberOrNull(search),
    options: options.map((option) => ({
      ...describeOption(option),
      depth: isVirtual ? Math.round(depthOf(option, "top")) : null,
    })),
    isVirtual,
    message: options.length ? "" : popups.map((popup) => textOf(popup, { limit: 100 })).join(" "),
  };
}

/** @param {AnyElement} field @param {AnyElement[]} options */
function scrollerOf(field, options) {
  const last = options.at(-1);
  const scrolls = (/** @type {AnyElement} */ part) =>
    part.scrollHeight > part.clientHeight + 4 && getComputedStyle(part).overflowY !== "visible";
  const isBeyondTheList = (/** @type {AnyElement} */ part) => part !== field && containsAcross(part, field);
  const scroller = last && closestAcross(parentOf(last), (part) => isBeyondTheList(part) || scrolls(part));
  return scroller && !isBeyondTheList(scroller) ? scroller : null;
}

/**
 * Scroll the field's list to its top, or on past the last option that is drawn. Gives whether it moved.
 * @param {AnyElement} field @param {"first option" | "next options"} where
 */
export function scrollList(field, where) {
  const options = optionsIn(popupsOf(field));
  const [last, scroller] = [options.at(-1), scrollerOf(field, options)];
  if (!last || !scroller) return false;
  const before = scroller.scrollTop;
  const distance = last.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  const top = where === "first option" ? 0 : before + Math.max(distance, scroller.clientHeight / 2);
  scroller.scrollTo({ top, behavior: "instant" });
  // The browser reports a scroll with its next frame, and a tab in the background draws none.
  scroller.dispatchEvent(new Event("scroll"));
  return scroller.scrollTop !== before;
}
