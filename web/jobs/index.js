// The bar of a job that loads pages. Python is up for only a moment of each page, so its panel is no place to aim at
// Pause or Stop. This is drawn as soon as a page begins to start Python, always in the same place, and notes a press.

import { element } from "../launcher/dom.js";
import { htmlParsed, scriptsRun } from "../loader/document.js";
import { createShadowHost } from "../loader/sharing/elements.js";
import { floatAboveModals } from "../loader/sharing/floating.js";
import { JOB_BAR_KEY } from "../loader/parts.js";
import themeStyles from "../styles/theme.css" with { type: "text" };
import styles from "./bar.css" with { type: "text" };
import { isPageAt, watchDepartures } from "./departures.js";

/**
 * @typedef {object} Bar
 * @property {string} words @property {number} fraction @property {string} pause @property {string} stop
 * @property {{lang: string, dir?: string}} [marks] the language of those words
 * @property {"pause" | "stop"} [pressed]
 * @property {{text: string, address: string} | null} [errand] what Python has left for this page to do without it
 * @property {boolean} [hasRunErrand]
 * @property {string} [askedFor] the address that the last page asked for, unless the user made it do so
 */

/** If no job has spoken by then, it was ended elsewhere, and the bar goes. */
const LONGEST_SILENCE_MS = 30_000;

/** @type {ReturnType<typeof createBar> | undefined} */
let drawn;
const silence = setTimeout(hide, LONGEST_SILENCE_MS);
htmlParsed().then(draw);

// This page may be left before its Python is up, so this script sees who asks for the next.
let isAskedFor = isPageAt(recall()?.askedFor);
/** @type {string | undefined} */
let askedFor;
watchDepartures((address) => change({ askedFor: (askedFor = address) }));
// Only Back or Forward can show this page again.
addEventListener("pagehide", () => (isAskedFor = false));

/** Whether this page is the one that the last page asked for. */
export const wasAskedFor = () => isAskedFor;
/** Whether the page that is now on its way was asked for by this page, and not by the user. */
export const hasAskedForNext = () => askedFor !== undefined;

/**
 * A row often ends by seeing a text on one page, and the next begins by opening another. Python need not start just
 * for that. Gives true if this page is being left.
 */
export async function runErrand() {
  const errand = recall()?.errand;
  if (!errand) return false;
  change({ errand: null });
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  await scriptsRun();
  const plain = (/** @type {string} */ text) => text.replace(/\s+/g, "").toLowerCase();
  const isAnswer = isAskedFor && arrival.type === "navigate" && arrival.responseStatus < 400;
  if (!isAnswer || recall()?.pressed || !plain(document.body.innerText).includes(plain(errand.text))) return false;
  change({ hasRunErrand: true });
  if (location.href === errand.address) return false;
  location.replace(errand.address);
  return true;
}

/**
 * Each page leaves a dead interpreter of some 60 MB behind. While pages keep loading, Chromium puts off collecting them
 * until they take gigabytes, unless a large buffer is asked for. This one is never touched, and so takes no memory.
 */
export function hastenCollection() {
  try {
    /** @type {any} */ (new ArrayBuffer(2 ** 30)).transfer(0);
  } catch {
    // A browser that is short of room collects before it refuses.
  }
}

/** Whether an errand has found its text since this was last called. */
export function takeErrand() {
  const hasRun = recall()?.hasRunErrand === true;
  change({ hasRunErrand: false });
  return hasRun;
}

/** @param {string} bar a `Bar` as JSON text */
export function show(bar) {
  clearTimeout(silence);
  keep({ ...recall(), ...JSON.parse(bar), askedFor });
}

export function hide() {
  keep(undefined);
}

/** What the user has pressed since this was last called, on this page or an earlier one. */
export function takePress() {
  const bar = recall();
  if (bar?.pressed) change({ pressed: undefined });
  return bar?.pressed ?? "";
}

/** @returns {Bar | undefined} */
function recall() {
  return JSON.parse(sessionStorage.getItem(JOB_BAR_KEY) ?? "null") ?? undefined;
}

/** @param {Partial<Bar>} changes */
function change(changes) {
  const bar = recall();
  if (bar) keep({ ...bar, ...changes });
}

/** @param {Bar | undefined} bar */
function keep(bar) {
  if (bar) sessionStorage.setItem(JOB_BAR_KEY, JSON.stringify(bar));
  else sessionStorage.removeItem(JOB_BAR_KEY);
  draw();
}

function draw() {
  const bar = recall();
  if (bar) return (drawn ??= createBar()).update(bar);
  drawn?.remove();
  drawn = undefined;
}

function createBar() {
  const [words, progress] = [element("bdi", { id: "words" }), element("progress", { "aria-hidden": "true" })];
  const [pause, stop] = /** @type {const} */ (["pause", "stop"]).map((pressed) => {
    const button = element("button", { type: "button", part: pressed });
    // The page may end between a press and its release.
    for (const type of ["pointerdown", "click"]) {
      button.addEventListener(type, () => recall()?.pressed === "stop" || change({ pressed }));
    }
    return button;
  });
  const layer = element(
    "div",
    { class: "bar", role: "group", "aria-labelledby": "words" },
    progress,
    words,
    pause,
    stop,
  );
  const host = createShadowHost("pagehand-job", themeStyles, styles);
  host.shadowRoot?.append(layer);
  const stopFloating = floatAboveModals(host, layer);
  return {
    /** @param {Bar} bar */
    update(bar) {
      Object.assign(host, bar.marks);
      [words.textContent, pause.textContent, stop.textContent] = [bar.words, bar.pause, bar.stop];
      [progress.value, pause.disabled, stop.disabled] = [bar.fraction, Boolean(bar.pressed), bar.pressed === "stop"];
    },
    remove() {
      stopFloating();
      host.remove();
    },
  };
}
