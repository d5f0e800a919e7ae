// The bar of a job that loads pages. Python is up for only a moment of each page, so its panel is no place to aim at
// Pause or Stop. This is drawn as soon as a page begins to start Python, always in the same place, and notes a press.

import { element } from "../launcher/dom.js";
import { htmlParsed } from "../loader/document.js";
import { createShadowHost } from "../loader/elements.js";
import { floatAboveModals } from "../loader/floating.js";
import { JOB_BAR_KEY } from "../loader/parts.js";
import themeStyles from "../styles/theme.css" with { type: "text" };
import styles from "./bar.css" with { type: "text" };

/** @typedef {{words: string, fraction: number, pause: string, stop: string, pressed?: "pause" | "stop"}} Bar */

/** If no job has spoken by then, it was ended elsewhere, and the bar goes. */
const LONGEST_SILENCE_MS = 30_000;

/** @type {ReturnType<typeof createBar> | undefined} */
let drawn;
const silence = setTimeout(hide, LONGEST_SILENCE_MS);
htmlParsed().then(draw);

/** @param {string} bar a `Bar` as JSON text */
export function show(bar) {
  clearTimeout(silence);
  keep({ ...recall(), ...JSON.parse(bar) });
}

export function hide() {
  keep(undefined);
}

/** What the user has pressed since this was last called, on this page or an earlier one. */
export function takePress() {
  const bar = recall();
  if (bar?.pressed) keep({ ...bar, pressed: undefined });
  return bar?.pressed ?? "";
}

/** @returns {Bar | undefined} */
function recall() {
  return JSON.parse(sessionStorage.getItem(JOB_BAR_KEY) ?? "null") ?? undefined;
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
      button.addEventListener(type, () => {
        const bar = recall();
        if (bar && bar.pressed !== "stop") keep({ ...bar, pressed });
      });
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
      [words.textContent, pause.textContent, stop.textContent] = [bar.words, bar.pause, bar.stop];
      [progress.value, pause.disabled, stop.disabled] = [bar.fraction, Boolean(bar.pressed), bar.pressed === "stop"];
    },
    remove() {
      stopFloating();
      host.remove();
    },
  };
}
