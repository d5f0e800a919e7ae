// The numbers by which Python knows elements, and those by which the model does.

const LAST_REF_KEY = "pagehand:last-ref";
const LARGEST_REF = 999_999;

let [lastRef, lastNumber] = [0, 0];
/** @type {WeakMap<AnyElement, number>} */
const numbersByElement = new WeakMap();
/** @type {Map<number, WeakRef<AnyElement>>} */
const elementsByNumber = new Map();
const numberCollector = new FinalizationRegistry((/** @type {number} */ number) => elementsByNumber.delete(number));

/** @param {AnyElement} element */
export function numberOf(element) {
  let number = numbersByElement.get(element);
  if (number === undefined) {
    numbersByElement.set(element, (number = ++lastNumber));
    elementsByNumber.set(number, new WeakRef(element));
    numberCollector.register(element, number);
  }
  return number;
}

/** @param {AnyElement | null | undefined} element */
export function numberOrNull(element) {
  return element ? numberOf(element) : null;
}

/** Once the browser has freed a removed element, an empty one answers for it. @param {number} number @returns {AnyElement} */
export function elementNumbered(number) {
  return elementsByNumber.get(number)?.deref() ?? document.createElement("div");
}

/**
 * The first of `count` numbers for new refs. The site's pages and tabs share one counter, so that a ref from one page
 * means nothing on the next. Where storage is forbidden, each page starts at a random point.
 * @param {number} count
 */
export function reserveRefs(count) {
  try {
    const stored = Number(localStorage.getItem(LAST_REF_KEY)) || 0;
    // Only a page that has no refs yet may start again from the beginning.
    lastRef = lastRef === 0 && stored > LARGEST_REF ? 0 : Math.max(lastRef, stored);
    localStorage.setItem(LAST_REF_KEY, String(lastRef + count));
  } catch {
    lastRef ||= Math.floor(Math.random() * LARGEST_REF);
  }
  lastRef += count;
  return lastRef - count + 1;
}
