// Fetches the catalogue of the page's language, and no other, for `pagehand/browser/_ui/language.py`.

import { messageOf } from "./bridge/encode.js";
import { catalogueName, onLanguageChange } from "./messages.js";

const ENGLISH = "{}";

/** The page's language, for one interpreter. Making it starts the download, beside that of the interpreter. */
export class PageLanguage {
  /** @type {Map<string, Promise<string>>} */
  #downloads = new Map();
  #catalogue = ENGLISH;
  /** The `lang` that Python was last told of. */
  #tag = "";
  #assets;
  /** @type {(...values: unknown[]) => void} */
  #tellPython = () => {};

  /** @param {import("./assets.js").Assets} assets */
  constructor(assets) {
    this.#assets = assets;
    this.#download();
  }

  /** Keep Python in the page's language from now on. @param {(...values: unknown[]) => void} tellPython */
  follow(tellPython) {
    this.#tellPython = tellPython;
    // It fails only once the interpreter has crashed, which the page has been told of already.
    onLanguageChange(() => this.catchUp().catch(() => {}));
    return this.catchUp();
  }

  /** Settles once Python speaks the language that the page has now. */
  async catchUp() {
    for (let tag; (tag = document.documentElement.lang) !== this.#tag;) {
      const catalogue = await this.#download();
      if (tag !== document.documentElement.lang || tag === this.#tag) continue;
      [this.#tag, this.#catalogue] = [tag, catalogue];
      this.#tellPython(tag, catalogue, numberWriter(tag));
    }
  }

  /** For the notice that is shown where Python cannot draw one. @param {string} message */
  translate(message) {
    return JSON.parse(this.#catalogue).messages?.[message] ?? message;
  }

  /** An assistant in English is of more use than none, so a catalogue that does not arrive is no failure. */
  #download() {
    const name = `${catalogueName()}_catalogue`;
    if (!(name in this.#assets.build.files)) return ENGLISH;
    const download =
      this.#downloads.get(name) ??
      this.#assets.bytes(name).then(
        (bytes) => new TextDecoder().decode(bytes),
        (error) => (console.warn(`pagehand: the assistant speaks English here. ${messageOf(error)}`), ENGLISH),
      );
    this.#downloads.set(name, download);
    return download;
  }
}

/** @param {string} tag */
function numberWriter(tag) {
  return (/** @type {number} */ number) => {
    try {
      return number.toLocaleString(tag.trim().replaceAll("_", "-"));
    } catch {
      return number.toLocaleString(catalogueName()); // The rest of the tag is malformed.
    }
  };
}
