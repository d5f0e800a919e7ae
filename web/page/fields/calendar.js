// A calendar that a field has opened. Few have useful ARIA, but all show a heading, arrows, and the days from 1 upward.

import { nameOf } from "../reading/names.js";
import { numberOf, numberOrNull } from "../refs.js";
import { isSeen } from "../seeing/sight.js";
import { wordsIn } from "../reading/text.js";
import { closestAcross, containsAcross, isRendered, matches, parentOf, subtreeOf } from "../tree.js";
import { leadsAway } from "./facts.js";
import { popupsOf } from "./popup.js";

const SHORTEST_MONTH = 28;

/** @param {AnyElement} field @returns {Facts.Picker} */
export function describePicker(field) {
  const popups = popupsOf(field);
  const [parts, words] = [popups.flatMap(subtreeOf), popups.flatMap((popup) => wordsIn(popup))];
  const half = words.filter(({ text }) => /^[ap]m$/i.test(text));
  return {
    month: monthIn(parts, words),
    clock: parts
      .filter((part) => matches(part, "input") && isRendered(part) && /^\d\d?$/.test(part.value))
      .map(numberOf),
    half: half.length === 1 ? { element: numberOf(half[0].holder), name: half[0].text.toUpperCase() } : null,
  };
}

/** @param {AnyElement[]} parts @param {import("../reading/text.js").Words[]} words @returns {Facts.Month | null} */
function monthIn(parts, words) {
  const numbers = words.filter(({ text }) => /^\d\d?$/.test(text));
  const days = daysOfAMonth(numbers);
  // A list of minutes also counts upward, but it is not laid out in weeks.
  if (!days || new Set(days.map((day) => Math.round(day.getBoundingClientRect().top))).size > 7) return null;

  const above = parts.slice(0, parts.indexOf(days[0])).filter(isRendered);
  const choosers = above.filter((part) => matches(part, "select, input"));
  const shownBy = (/** @type {AnyElement} */ chooser) => chooser.selectedOptions?.[0]?.label ?? chooser.value;
  const heading = words.filter(({ holder }) => above.includes(holder)).map(({ text }) => text);
  return {
    heading: [...choosers.map(shownBy), ...heading].join(" "),
    days: days.map(numberOf),
    yearChooser: numberOrNull(choosers.find((chooser) => /^\d{4}$/.test(shownBy(chooser)))),
    arrows: arrowsIn(parts, days[0]).map((arrow) => ({ element: numberOf(arrow), name: nameOf(arrow, "button") })),
  };
}

/** The first run of 1, 2, 3 and on that is long enough. The days of other months stand before and after it. @param {import("../reading/text.js").Words[]} numbers */
function daysOfAMonth(numbers) {
  /** @type {AnyElement[]} */
  let run = [];
  for (const { text, holder } of numbers) {
    if (Number(text) === run.length + 1) run.push(holder);
    else if (run.length >= SHORTEST_MONTH) break;
    else run = Number(text) === 1 ? [holder] : [];
  }
  return run.length >= SHORTEST_MONTH && run.length <= 31 ? run : undefined;
}

/** The controls above the days that show no word or number, from left to right. @param {AnyElement[]} parts @param {AnyElement} firstDay */
function arrowsIn(parts, firstDay) {
  const hasPointer = (/** @type {AnyElement | null} */ part) =>
    part !== null && getComputedStyle(part).cursor === "pointer";
  const isArrow = (/** @type {AnyElement} */ part) =>
    (matches(part, "button, a, [role=button]") || (hasPointer(part) && !hasPointer(parentOf(part)))) &&
    !matches(part, "select, input") &&
    isSeen(part) &&
    part.getBoundingClientRect().bottom <= firstDay.getBoundingClientRect().top &&
    !leadsAway(part) &&
    wordsIn(part).every(({ text }) => !/[\p{L}\d]/u.test(text) || /^(prev|next)/i.test(text));
  const arrows = parts.filter(isArrow);
  return arrows
    .filter((arrow) => !closestAcross(parentOf(arrow), (up) => arrows.includes(up)) && !containsAcross(arrow, firstDay))
    .sort((one, other) => one.getBoundingClientRect().left - other.getBoundingClientRect().left);
}
