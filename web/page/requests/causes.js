// Which step, if any, has set off the code that is running now. Browsers do not say, so a cause is carried from a
// step's events through timers and responses. While a step is open, whatever has no known cause is taken to be that
// step's, unless the page has been seen to send the very same by itself.

import { UNPROMPTED_AFTER_MS, kindsOf, noteUnprompted, taps } from "../../loader/taps.js";

/**
 * @typedef {import("../activity.js").Activity} Step
 * @typedef {object} Cause one with no `step` and no `clock` is the user's, or the page's own
 * @property {Step} [step]
 * @property {boolean} [isSure] false if that step is only presumed
 * @property {"first" | "watching"} [clock] a timer of the page's own. One that ticks again and again may be watching
 *   for a change, as an autosave does.
 */

/** What a step has left behind, such as a long debounce, is still that step's for this long after its end. */
const AFTERMATH_MS = 10_000;
/** The same for what a watching timer sends. */
const WATCHED_AFTERMATH_MS = 3000;
const SLOWEST_WATCHING_MS = 5000;
/** What has no known cause is the user's this soon after they pressed something. */
const USERS_MS = 150;
/** A cause lasts through promise chains of this depth, and so never into another task. */
const MOST_MICROTASKS = 100;
const LEAVING_EVENTS = ["beforeunload", "pagehide", "unload", "visibilitychange"];
/** @type {Cause} */
const OURS = {};
/** @type {Cause} */
const NOT_A_STEP = {};

/** @type {Step | undefined} */
let latest;
/** @type {Cause | undefined} */
let current;
let [microtasksLeft, actedAt] = [0, -Infinity];

/** @param {Step} step */
const isRecent = (step, ms = AFTERMATH_MS) => performance.now() - step.endedAt < ms;

/** Whether a step is open, or has just been. Otherwise there is no cause to follow. */
export const isFollowing = () => latest !== undefined && isRecent(latest);

/** Let the code that runs from now on, and its promises, have this cause. @param {Cause | undefined} cause */
export function enter(cause) {
  /** @type {() => unknown} */
  const countDown = () => (--microtasksLeft > 0 ? Promise.resolve().then(countDown) : (current = undefined));
  if (cause && microtasksLeft === 0) Promise.resolve().then(countDown);
  if (cause) microtasksLeft = MOST_MICROTASKS;
  current = cause;
}

/** The step is about to touch the page. @param {Step} step */
export function actFor(step) {
  [latest, actedAt] = [step, performance.now()];
  enter({ step, isSure: true });
}

/** Make a call that no step has caused, or that the gate has already judged. @template T @param {() => T} work */
export function apart(work) {
  const was = taps.isOurCall;
  taps.isOurCall = true;
  try {
    return work();
  } finally {
    taps.isOurCall = was;
  }
}

/** @returns {Cause | undefined} */
export function causeNow() {
  if (taps.isOurCall) return OURS;
  if (current || !latest) return current;
  if (taps.userAt > actedAt && performance.now() - taps.userAt < USERS_MS) return NOT_A_STEP;
  return latest.isOpen ? { step: latest, isSure: false } : undefined;
}

/** @param {import("../../loader/taps.js").Timer} timer one that is about to fire */
export function onTimer({ cause, delay, repeats }) {
  if (cause === OURS || !isFollowing()) return enter(undefined);
  const step = cause?.step;
  // A timer that goes on ticking after its step may be carrying the next step's changes.
  if (step ? isRecent(step) && (step === latest || !repeats) : cause === NOT_A_STEP && !repeats) return enter(cause);
  const isWatching = (repeats || cause?.clock === "watching") && !(delay >= SLOWEST_WATCHING_MS);
  enter({ clock: isWatching ? "watching" : "first" });
}

/**
 * The step that has set off this request, if one has.
 * @param {import("../../loader/taps.js").Outgoing} request @param {boolean} isRead
 * @returns {{step: Step, isSure: boolean, mayBePolling?: boolean} | undefined}
 */
export function stepBehind(request, isRead) {
  const cause = causeNow();
  // What a page sends as it is left, it sends whoever makes it go.
  if (cause === OURS || cause === NOT_A_STEP || LEAVING_EVENTS.includes(window.event?.type ?? "")) return;
  if (!cause || cause.clock === "first") {
    const idleMs = performance.now() - Math.max(taps.userAt, latest?.endedAt ?? -Infinity);
    if (cause || idleMs > UNPROMPTED_AFTER_MS) noteUnprompted(request);
    return;
  }
  const [timesThere, timesTheSame] = kindsOf(request).map((kind) => taps.unprompted.get(kind) ?? 0);
  const { step, isSure = false } = cause;
  if (!step) {
    if (isRead || timesThere || !latest || taps.userAt > actedAt) return;
    return isRecent(latest, WATCHED_AFTERMATH_MS) ? { step: latest, isSure } : undefined;
  }
  if (isSure && step.isOpen) return { step, isSure };
  if (!isRecent(step) || (timesTheSame && !isRead)) return;
  const isRepeated = isRead && step.countRead(kindsOf(request)[0]) > 2;
  return { step, isSure, mayBePolling: isRead && (timesThere > 1 || isRepeated) };
}

/** A promise like this one, whose continuation has the cause that is in force now. @template T @param {Promise<T>} promise @returns {Promise<T>} */
export function withCause(promise, cause = causeNow()) {
  return !cause || cause === OURS || !isFollowing() ? promise : promise.finally(() => enter(cause));
}
