// Hands over from the launcher's early view to the panel: its options, and what the user has typed and sent meanwhile.

import { labelsForPanel } from "../launcher/labels.js";
import { partOf, type } from "../launcher/panel-parts.js";
import { nextTask, pageLoaded, scriptsRun } from "../loader/document.js";

/** @typedef {import("../launcher/panel-parts.js").Panel} Panel */

/** A page's slowest image must not hold up a turn for longer than this. */
const MAX_WAIT_FOR_PAGE_MS = 3000;

/**
 * The panel's options, once the page has had its chance to set them and to register its actions.
 * @param {import("../loader/load.js").Connection} connection
 * @param {import("../launcher/launcher.js").Surroundings} surroundings @param {boolean} isInTurn
 */
export async function optionsWhenReady(connection, { endpoint, panelOptions }, isInTurn) {
  // Mounting the panel resumes the turn, and the model must be offered this page's actions. So the page's scripts
  // get to run first, and so do those that were waiting for `load()`, as we were.
  await (isInTurn ? pageLoaded(MAX_WAIT_FOR_PAGE_MS) : scriptsRun());
  await nextTask();
  const { labels = {}, ...options } = panelOptions();
  if (!options.model && !options.agui) options.endpoint ??= endpoint;
  options.askUser ??= true;
  options.runtime ??= connection.api.getSharedActionRuntime();
  options.labels = labelsForPanel(labels);
  return options;
}

/**
 * Give the panel the early view's text, after the draft that it remembered, and send any message that was waiting.
 * @param {import("../launcher/early-view.js").EarlyView} early @param {Panel} panel @param {(draft: string) => void} keepDraft
 */
export async function handOver(early, panel, keepDraft) {
  const [{ message, field: typed }, field] = [early, partOf(panel, "input")];
  if (typed.value) {
    type(field, field.value, typed.value);
    const shift = field.value.length - typed.value.length;
    field.setSelectionRange(typed.selectionStart + shift, typed.selectionEnd + shift);
  }
  early.reset("");
  keepDraft(message); // It stays the launcher's draft until it is stored, or has become the panel's.
  if (!message) return;
  try {
    await panel.wait(); // A turn from the page before may still be running.
    if (!(await panel.send(message))) type(field, message, field.value);
    keepDraft("");
  } catch {
    early.reset(message); // The interpreter crashed, so the early view is back.
  }
}
