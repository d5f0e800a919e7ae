// `load()`. Compatible copies of this file on one page share one interpreter, even while it is starting.

import { importOrExplain } from "./fetching.js";

/**
 * @typedef {ReturnType<typeof import("./bridge/api.js").connect>} Connection
 * @typedef {{listeners: Set<(progress: import("../pagehand.js").Progress) => void>, total: number}} Watchers
 *   who hears of a start's progress, and how many bytes it has asked for
 * @typedef {{assets: Watchers, connection: Promise<Connection>}} Start other releases read it too, so its names must stay
 * @typedef {object} PageState
 * @property {Start} [start] the page's interpreter
 * @property {WeakMap<object, Start>} guests hosts' own interpreters
 * @property {Set<string>} [wantedParts] parts of the bundle that script tags are sure to need
 * @property {Promise<unknown>} [wanted] where Python starts for a hover, nothing is stored until this settles
 * @property {import("./tag/script-tag.js").TagState} [tag]
 * @property {Map<unknown, (connection: Connection) => Promise<void>>} programs what script tags asked to run
 */

const OPTIONS = ["baseUrl", "pyodide", "packages", "onProgress"];

/** The versions that can share an interpreter with this one, such as "0.1" or "2". @param {string} version */
function rangeOf(version) {
  const [major, minor] = version.split(".");
  return major === "0" ? `0.${minor}` : major;
}

/** What all compatible copies of the loader on this page share. @param {string} version @returns {PageState} */
export function pageState(version) {
  const key = Symbol.for(`pagehand.loader@${rangeOf(version)}`);
  const page = /** @type {any} */ (globalThis);
  return (page[key] ??= { guests: new WeakMap(), programs: new Map() });
}

/**
 * Make the `load()` of one copy of the loader.
 * @param {{version: string, loader: string}} build `loader` is the path of the script that starts the interpreter
 * @param {string | undefined} ownUrl the folder that this copy was served from
 */
export function createLoad(build, ownUrl) {
  const pinKey = Symbol.for(`pagehand.actions.shared@${rangeOf(build.version)}`);

  /** @param {PageState} state @param {import("../pagehand.js").LoadOptions} options @returns {Start} */
  const begin = (state, { baseUrl, pyodide }) => {
    const folder = baseUrl ? new URL(String(baseUrl).replace(/\/?$/, "/"), document.baseURI).href : ownUrl;
    if (!folder) throw new Error("pagehand cannot tell where its folder is. Pass load({baseUrl}).");
    /** @type {Watchers} */
    const assets = { listeners: new Set(), total: 0 };
    const forget = () => {
      if (state.start === start) delete state.start;
      if (pyodide) state.guests.delete(pyodide);
    };
    const { wanted } = state;
    const connection = importOrExplain(new URL(build.loader, folder).href).then(
      (/** @type {typeof import("./index.js")} */ loader) =>
        loader.start({
          folder,
          watchers: assets,
          pyodide,
          wantedParts: state.wantedParts,
          wanted,
          pinKey,
          onDeath: forget,
        }),
    );
    const start = { assets, connection };
    start.connection.catch(forget);
    if (pyodide) state.guests.set(pyodide, start);
    state.start ??= start;
    return start;
  };

  /** @param {import("../pagehand.js").LoadOptions} [options] @returns {Promise<import("../pagehand.js").Pagehand>} */
  return async function load(options = {}) {
    const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
    if (unknown) throw new TypeError(`load() has no option "${unknown}"; the options are ${OPTIONS.join(", ")}`);
    const { pyodide, packages = [], onProgress } = options;
    if (pyodide && !("runPython" in pyodide))
      throw new TypeError("pyodide must be the instance that loadPyodide() resolves to");
    if (!Array.isArray(packages)) throw new TypeError("packages must be a list of names or wheel addresses");

    const state = pageState(build.version);
    const { assets, connection: starting } =
      (pyodide ? state.guests.get(pyodide) : state.start) ?? begin(state, options);
    if (onProgress) assets.listeners.add(onProgress);
    try {
      const connection = await starting;
      if (packages.length) await connection.callWithLibrary("install", JSON.stringify(packages));
      if (!pyodide) for (const program of state.programs.values()) await program(connection);
      onProgress?.({ phase: "ready", loaded: assets.total, total: assets.total });
      return connection.api;
    } finally {
      if (onProgress) assets.listeners.delete(onProgress);
    }
  };
}
