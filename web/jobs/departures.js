// Finds out whether a job's step or the user asked for a page. A row never goes on in a page that the user chose.

/** A page that is asked for this soon after the user pressed something on this one is theirs. */
const USERS_MS = 1000;

/**
 * Calls `listener` when this page is about to be left, with the next address unless the user has asked for it.
 * The browser's own buttons and address bar give no notice, so the next page must check with `isPageAt`.
 * @param {(address: string | undefined) => void} listener
 */
export function watchDepartures(listener) {
  let pressedAt = -Infinity;
  const notePress = (/** @type {Event} */ { isTrusted, target }) => {
    const isOurs = target instanceof Element && target.localName.startsWith("pagehand-");
    if (isTrusted && !isOurs) pressedAt = performance.now();
  };
  for (const type of ["pointerup", "keydown"]) addEventListener(type, notePress, { capture: true });
  /** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (event.destination.sameDocument) return;
    // Browsers call a form's submission the user's, even where a script has pressed its button.
    const isUsers = event.userInitiated && performance.now() - pressedAt < USERS_MS;
    listener(isUsers || event.navigationType === "traverse" ? undefined : event.destination.url);
  });
}

/**
 * Whether this page is the one at `address`, or one that it led on to. While that was loading, the user may have
 * reloaded the last page or typed another address, which has no referrer.
 * @param {string | undefined} address
 */
export function isPageAt(address) {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (address === undefined || arrival.type === "back_forward") return false;
  // Some sites send no referrer. They also hide their addresses from the history, unless we have replaced the page.
  const { from, navigationType } = /** @type {any} */ (window).navigation?.activation ?? {};
  const mayLackReferrer = from?.url === null || navigationType === "replace";
  const wasLedHere =
    arrival.type === "navigate" && (document.referrer !== "" || (mayLackReferrer && arrival.redirectCount > 0));
  return wasLedHere || arrival.name.split("#")[0] === address.split("#")[0];
}
