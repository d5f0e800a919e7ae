// Every word that the launcher shows.

/** The panel has labels of these names too, so a site's own wording goes to both. */
const SHARED_WITH_PANEL = {
  assistant: "Assistant",
  placeholder: "Ask the assistant",
  send: "Send",
  retry: "Retry",
  loadFailed: "The assistant could not be loaded.",
  crashed: "The assistant stopped working.",
};

const OWN = {
  launcher: "Assistant",
  close: "Close",
  starting: "Starting the assistant. You can type already.",
  sendsWhenReady: "Your message will be sent in a moment.",
  tryReloading: "Reloading the page may help.",
  questionWaits: "Waiting for your answer",
};

export const LABELS = { ...SHARED_WITH_PANEL, ...OWN };

/** @typedef {typeof LABELS} Labels */

/** A site's labels without those that the panel would refuse as unknown. @param {Record<string, string>} labels */
export const labelsForPanel = (labels) => Object.fromEntries(Object.entries(labels).filter(([name]) => !(name in OWN)));
