// Every word that the launcher shows. Its translations come as a list, in the order of the messages in this file.

import { N_ } from "../loader/messages.js";

/** The panel has labels of these names too, so a site's own wording goes to both. */
const SHARED_WITH_PANEL = {
  assistant: N_("Assistant"),
  placeholder: N_("Ask the assistant"),
  send: N_("Send"),
  retry: N_("Retry"),
  controlKey: N_("Ctrl"),
  stop: N_("Stop"),
  pause: N_("Pause"),
  working: N_("Working"),
  loadFailed: N_("The assistant could not be loaded."),
  crashed: N_("The assistant stopped working."),
};

const OWN = {
  launcher: N_("Assistant"),
  close: N_("Close"),
  starting: N_("Starting the assistant. You can type already."),
  sendsWhenReady: N_("Your message will be sent in a moment."),
  tryReloading: N_("Reloading the page may help."),
  questionWaits: N_("Waiting for your answer"),
  failed: N_("Did not finish"),
  dock: N_("Dock beside the page"),
  undock: N_("Float over the page"),
  width: N_("Width of the window"),
  height: N_("Height of the window"),
  expand: N_("Show the conversation"),
};

const LABELS = { ...SHARED_WITH_PANEL, ...OWN };

/** @typedef {typeof LABELS} Labels */

/** They are blank until the words have come, so that no English shows first. @param {import("./words.js").Words} [words] */
export const labelsIn = (words) =>
  /** @type {Labels} */ (
    Object.fromEntries(
      Object.entries(LABELS).map(([name, text], place) => [name, words ? (words.messages[place] ?? text) : ""]),
    )
  );

/** A site's labels without those that the panel would refuse as unknown. @param {Record<string, string>} labels */
export const labelsForPanel = (labels) => Object.fromEntries(Object.entries(labels).filter(([name]) => !(name in OWN)));
