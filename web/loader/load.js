// `load()`. Compatible copies of this file on one page share one interpreter, even while it is starting.

import { connect } from "./api.js";
import { Assets } from "./assets.js";
import { adopt, startInterpreter } from "./interpreter.js";

/**
 * @typedef {ReturnType<typeof connect>} Connection
 * @typedef {{assets: Assets, connection: Promise<Connection>}} Start
 * @typedef {object} PageState
 * @property {Start} [start] the page's interpreter
 * @property {WeakMap<object, Start>} guests hosts' own interpreters
 * @property {Map<unknown, (connection: Connection) => Promise<void>>} programs what script tags asked to run
 */

const OPTIONS = ["baseUrl", "pyodide", "packages", "onProgress"];

/** @param {string} version */
function rangeOf(version) {
  const [major, minor] = version.split(".");
  return major === "0" ? `0.${minor}` : major;
}

/** @param {string} version @returns {PageState} */
export function pageState(version) {
  const key = Symbol.for(`pagehand.loader@${rangeOf(version)}`);
  const page = /** @type {any} */ (globalThis);
  return (page[key] ??= { guests: new WeakMap(), programs: new Map() });
}

/** @param {import("./assets.js").Build} build @param {string | undefined} ownUrl */
export function createLoad(build, ownUrl) {
  const pinKey = Symbol.for(`pagehand.actions.shared@${rangeOf(build.version)}`);

  /** @param {PageState} state @param {import("../pagehand.js").LoadOptions} options @returns {Start} */
  const begin = (state, { baseUrl, pyodide, onProgress }) => {
    const folder = baseUrl ? new URL(String(baseUrl).replace(/\/?$/, "/"), document.baseURI).href : ownUrl;
    if (!folder) throw new Error("pagehand cannot tell where its folder is. Pass load({baseUrl}).");
    const assets = new Assets(build, folder);
    if (onProgress) assets.listeners.add(onProgress);
    const forget = () => {
      if (state.start === start) delete state.start;
      if (pyodide) state.guests.delete(pyodide);
    };
    const interpreter = pyodide ? assets.bytes("sources").then((zip) => adopt(pyodide, zip)) : startInterpreter(assets);
    const start = { assets, connection: interpreter.then((ready) => connect(ready, build.version, pinKey, forget)) };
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
