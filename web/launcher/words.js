// The launcher's words in the page's language. They are a small file of their own, which an English page never fetches.

import { importOrExplain } from "../loader/fetching.js";
import { catalogueName, onLanguageChange } from "../loader/messages.js";

/** @typedef {{lang: string, isRightToLeft?: boolean, messages: (string | null)[]}} Words */

/** @type {Words} */
const ENGLISH = { lang: "en", messages: [] };

/**
 * Tell `listener` the words now, or as soon as they have come, and again whenever the page changes its language.
 * @param {string} scriptUrl @param {(words: Words) => void} listener
 */
export function followWords(scriptUrl, listener) {
  const paths = BUILD.words;
  /** @type {string | undefined} */
  let wanted;
  const look = async () => {
    if (wanted === catalogueName()) return;
    const name = (wanted = catalogueName());
    let words = ENGLISH;
    try {
      if (Object.hasOwn(paths, name)) words = (await importOrExplain(new URL(paths[name], scriptUrl).href)).default;
    } catch (error) {
      console.warn("pagehand:", error);
    }
    if (wanted === name) listener(words);
  };
  onLanguageChange(look);
  look();
}
