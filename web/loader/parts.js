// Fetches what the interpreter started without: the parts that `web/build/parts.py` made, and the whole library, which
// is the standard library and all our packages. `pagehand/browser/_ffi/parts.py` imports from them.

import { onceSuccessful } from "./once.js";

export const PACKAGES = "/lib/pagehand.zip";
/** While a job goes from page to page, `sessionStorage` has its bar under this key. */
export const JOB_BAR_KEY = "pagehand-job/1";
const STANDARD_LIBRARY = "/lib/python314.zip";
const WHEELS_FOLDER = "/lib/pagehand-wheels";
const PARTS_FOLDER = "/lib/pagehand-parts";

/** What `pagehand/browser/_ffi/parts.py` may ask of JavaScript. @param {Parts} parts */
export const partsForPython = (parts) => ({
  loadPart: (/** @type {string} */ name) => parts.load(name),
  baseOfPart: (/** @type {string} */ name) => parts.baseOf(name),
  partScript: (/** @type {string} */ name) => parts.scripts.get(name),
  loadLibraryNow: (/** @type {string} */ wantedModule) => parts.loadLibraryNow(wantedModule),
  originOfParts: () => parts.origin(),
});

/** The parts of one interpreter. Each is fetched at most once, unless that fails. */
export class Parts {
  /** The exports of each part's JavaScript, once it is loaded. @type {Map<string, object>} */
  scripts = new Map();
  /** @type {Map<string, () => Promise<void>>} */
  #loaders = new Map();
  #assets;
  #pyodide;
  /** The parts whose Python is in the interpreter already. "library" stands for all of them. @type {Set<string>} */
  #present;

  /** @param {import("./assets.js").Assets} assets @param {any} pyodide @param {string[]} present */
  constructor(assets, pyodide, present) {
    this.#assets = assets;
    this.#pyodide = pyodide;
    this.#present = new Set(present);
    if (!this.#present.has("library")) pyodide.FS.mkdirTree(PARTS_FOLDER);
  }

  /** Fetch a part, or with the name "library" all of Python. @param {string} name @returns {Promise<void>} */
  load(name) {
    const loader =
      this.#loaders.get(name) ??
      onceSuccessful(() => (name === "library" ? this.#loadLibrary() : this.#loadPart(name)));
    this.#loaders.set(name, loader);
    return loader();
  }

  /** The part that is fetched with this one, if any. @param {string} name */
  baseOf(name) {
    return this.#assets.build.buildsOn[name] ?? undefined;
  }

  /** What a worker needs to start from the same files. */
  origin() {
    return { build: this.#assets.build, baseUrl: this.#assets.baseUrl, parts: [...this.#present] };
  }

  /** Fetch the library while the page waits, for an import that no part can serve. @param {string} wantedModule */
  loadLibraryNow(wantedModule) {
    if (this.#present.has("library")) return;
    console.warn(`pagehand: the page waits for Python's library, since no part of the bundle holds ${wantedModule}.`);
    this.#installLibrary(this.#bytesNow("stdlib"), this.#bytesNow("packages"));
  }

  /** @param {string} name */
  async #loadPart(name) {
    const { files, buildsOn } = this.#assets.build;
    const [base, python, script, wheels] = [buildsOn[name], `${name}_python`, `${name}_script`, `${name}_wheels`];
    const lacksPython = !this.#present.has("library") && !this.#present.has(name);
    const [archive, module, packages] = await Promise.all([
      lacksPython ? this.#assets.bytes(python) : undefined,
      script in files ? this.#assets.module(script) : undefined,
      wheels in files ? this.#assets.bytes(wheels) : undefined,
      base ? this.load(base) : undefined,
    ]);
    if (archive) this.#pyodide.FS.writeFile(`${PARTS_FOLDER}/${name}.zip`, archive, { canOwn: true });
    if (packages) this.#pyodide.FS.writeFile(`${WHEELS_FOLDER}-${name}.zip`, packages, { canOwn: true });
    if (module) this.scripts.set(name, module);
  }

  async #loadLibrary() {
    if (this.#present.has("library")) return;
    this.#installLibrary(...(await Promise.all([this.#assets.bytes("stdlib"), this.#assets.bytes("packages")])));
  }

  /** @param {Uint8Array} standardLibrary @param {Uint8Array} packages */
  #installLibrary(standardLibrary, packages) {
    this.#pyodide.FS.writeFile(STANDARD_LIBRARY, standardLibrary, { canOwn: true });
    this.#pyodide.FS.writeFile(PACKAGES, packages, { canOwn: true });
    // Python remembers that it found nothing at these paths.
    this.#pyodide.runPython(`__import__("sys").path_importer_cache.clear()`);
    this.#present.add("library");
  }

  /** @param {string} name */
  #bytesNow(name) {
    const request = new XMLHttpRequest();
    request.open("GET", this.#assets.url(name), false);
    // A synchronous request can give only text. In this character set, the low byte of each character is the file's.
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
    const text = request.responseText;
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    return this.#assets.checked(name, bytes);
  }
}
