// What the launcher remembers in this tab, so that it can follow the user from page to page.

/**
 * @typedef {"idle" | "running" | "waiting" | "failed"} Activity "waiting" is for the user's answer to a question, and
 *   "failed" lasts until they have opened the window
 * @typedef {object} Remembered
 * @property {boolean} open
 * @property {boolean} focused whether the user was in the window when they left the page
 * @property {Activity} activity
 * @property {string[]} position where the window has gone to keep out of the way, as `Frame` takes it
 * @property {string} draft what was typed or sent before Python was up. From then on the panel keeps the draft.
 * @property {string} author who wrote the draft. It is shown to nobody else.
 */

const FORMAT = 1;
/** @type {Remembered} */
const NOTHING = { open: false, focused: false, activity: "idle", position: [], draft: "", author: "" };

/** Where the browser refuses storage, nothing is remembered and the launcher works all the same. */
export class LauncherMemory {
  #key;

  /** @param {string} scope the assistant's address, since one origin can have several */
  constructor(scope) {
    this.#key = `pagehand-launcher/${FORMAT}/${scope}`;
  }

  /** @returns {Remembered} */
  recall() {
    try {
      return { ...NOTHING, ...JSON.parse(sessionStorage.getItem(this.#key) ?? "{}") };
    } catch {
      return NOTHING;
    }
  }

  /** @param {Partial<Remembered>} changes */
  keep(changes) {
    const text = JSON.stringify({ ...this.recall(), ...changes });
    try {
      // Nothing is stored for a visitor who does not use the assistant.
      if (text === JSON.stringify(NOTHING)) sessionStorage.removeItem(this.#key);
      else sessionStorage.setItem(this.#key, text);
    } catch {
      // The storage is full or forbidden.
    }
  }
}
