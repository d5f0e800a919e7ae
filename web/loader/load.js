// `load()`. Compatible copies of this file on one page share one interpreter, even while it is starting.

import { Assets } from "./assets.js";

/**
 * @typedef {ReturnType<typeof import("./api.js").connect>} Connection
 * @typedef {{assets: Assets, connection: Promise<Connection>}} Start
 * @typedef {object} PageState
 * @property {Start} [start] the page's interpreter
 * @property {WeakMap<object, Start>} guests hosts' own interpreters
 * @property {Set<string>} [wantedParts] parts of the bundle that script tags are sure to need
 * @property {import("./script-tag.js").TagState} [tag]
 * @property {Map<unknown, (connection: Connection) => Promise<void>>} programs what script tags asked to run
 */

const OPTIONS = ["baseUrl", "pyodide", "packages", "onProgress"];
const WASM_HEAD_START_MS = 250;
const EMPTY_WASM = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]);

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

/** @param {Assets} assets @returns {Promise<typeof import("./index.js")>} */
const restOfLoader = async (assets) => (await assets.module("loader_script")).default;

/** Start the downloads, and then the interpreter. @param {Assets} assets @param {Set<string>} wantedParts */
async function startOwnInterpreter(assets, wantedParts = new Set()) {
  try {
    new WebAssembly.Module(EMPTY_WASM);
  } catch (cause) {
    throw new Error("This page may not run WebAssembly. Add 'wasm-unsafe-eval' to its CSP's script-src.", { cause });
  }
  const wasm = assets.wasm("wasm");
  wasm.catch(() => {}); // The interpreter hears of it when it needs the module.
  // The snapshots are listed from the smallest up, and the last that holds no unwanted part is the best.
  const [name, facts] =
    Object.entries(assets.build.snapshots).findLast(([, { parts }]) => parts.every((part) => wantedParts.has(part))) ??
    [];
  // The wasm is needed first, and takes a while to link. From the cache it comes sooner if it has the processor to itself.
  const headStart = Promise.race([wasm, new Promise((resolve) => setTimeout(resolve, WASM_HEAD_START_MS))]);
  const snapshot = name && facts ? { facts, bytes: assets.bytes(name, headStart) } : undefined;
  snapshot?.bytes.catch(() => {}); // The interpreter hears of it later, and starts the slow way.
  for (const part of wantedParts) {
    if (facts && !facts.parts.includes(part)) assets.prefetch(`${part}_python`);
    if (`${part}_script` in assets.build.files) assets.module(`${part}_script`).catch(() => {});
  }
  const [loader, { loadPyodide }, { default: createModule }] = await Promise.all([
    restOfLoader(assets),
    assets.module("pyodide"),
    assets.module("emscripten"),
    assets.wasm("empty"),
  ]);
  return { loader, interpreter: await loader.startInterpreter(assets, { loadPyodide, createModule, wasm, snapshot }) };
}

/** @param {Assets} assets @param {any} pyodide */
async function joinHostsInterpreter(assets, pyodide) {
  const [loader, sources] = await Promise.all([restOfLoader(assets), assets.bytes("sources")]);
  return { loader, interpreter: loader.adopt(assets, pyodide, sources) };
}

/**
 * Make the `load()` of one copy of the loader.
 * @param {import("./assets.js").Build} build
 * @param {string | undefined} ownUrl the folder that this copy was served from
 */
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
    const starting = pyodide ? joinHostsInterpreter(assets, pyodide) : startOwnInterpreter(assets, state.wantedParts);
    const connection = starting.then(({ loader, interpreter }) =>
      loader.connect(interpreter, build.version, pinKey, forget),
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
