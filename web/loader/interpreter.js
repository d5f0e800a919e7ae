// Starts Pyodide: from the build's memory snapshot if that is sound, and otherwise the ordinary way.

import { nextTask } from "./document.js";
import { messageOf } from "./bridge/encode.js";
import { PACKAGES, Parts } from "./parts.js";
import { restoreMemory } from "./snapshot.js";

/**
 * @typedef {import("./assets.js").Assets} Assets
 * @typedef {{pyodide: any, parts: Parts}} Interpreter
 * @typedef {{facts: import("./assets.js").SnapshotFacts, bytes: Promise<Uint8Array>, isIos: boolean}} Snapshot
 * @typedef {object} Downloads
 * @property {Function} loadPyodide
 * @property {Function} createModule Emscripten's
 * @property {Promise<WebAssembly.Module>} wasm it may still be arriving, while Emscripten sets itself up
 * @property {Snapshot} snapshot so may this
 */

/** Only a page can tell, and not its worker. */
export const isOnIos = () => navigator.vendor?.startsWith("Apple") && navigator.maxTouchPoints > 0;

/**
 * The snapshots are listed from the smallest up, and the last that holds no unwanted part is the best.
 * @param {Assets["build"]} build @param {Set<string>} wantedParts
 */
export const bestSnapshot = ({ snapshots }, wantedParts) =>
  Object.entries(snapshots)
    .filter(([, { parts }]) => parts.every((part) => wantedParts.has(part)))
    .reverse()[0];

/**
 * Ask for all of an interpreter's files at once, and start it.
 * @param {Assets} assets @param {Set<string>} wantedParts @returns {Promise<Interpreter>}
 */
export async function startInterpreter(assets, wantedParts, isIos = isOnIos()) {
  const wasm = assets.wasm("wasm");
  wasm.catch(() => {}); // We hear of it when we need the module.
  const [name, facts] = bestSnapshot(assets.build, wantedParts);
  const snapshot = { facts, bytes: assets.bytes(name), isIos };
  snapshot.bytes.catch(() => {}); // We hear of it below, and start the slow way.
  const [{ loadPyodide }, { default: createModule }] = await Promise.all([
    assets.module("pyodide"),
    assets.module("emscripten"),
    assets.checkWasmType(),
  ]);
  const downloads = { loadPyodide, createModule, wasm, snapshot };
  try {
    return await fromSnapshot(assets, downloads);
  } catch (error) {
    await downloads.wasm; // If that is what failed, there is no slow way either.
    console.warn(`pagehand: starting the slow way, since the snapshot is unusable. ${messageOf(error)}`);
  }
  const [, packages] = await Promise.all([assets.bytes("stdlib"), assets.bytes("packages")]);
  assets.report("start");
  return adopt(assets, await boot(assets, downloads, { stdLibURL: assets.url("stdlib") }), packages);
}

/**
 * Make pagehand importable in a running interpreter. It goes last on the path, so a host's own copy of anything wins.
 * @param {Assets} assets @param {any} pyodide @param {Uint8Array} packages
 * @returns {Interpreter}
 */
export function adopt(assets, pyodide, packages) {
  pyodide.FS.writeFile(PACKAGES, packages);
  pyodide.runPython(`__import__("sys").path.append("${PACKAGES}")`);
  return { pyodide, parts: new Parts(assets, pyodide, ["library"]) };
}

/**
 * Call `loadPyodide` with the files that we have already fetched, and restore the snapshot if there is one.
 * @param {Assets} assets @param {Downloads} downloads @param {object} options @param {Snapshot} [snapshot]
 * @returns {Promise<any>}
 */
function boot(assets, { loadPyodide, createModule, wasm }, options, snapshot) {
  /** @param {WebAssembly.Imports} imports @param {Function} receive */
  const instantiate = async (imports, receive) => {
    const module = await wasm;
    const instance = await WebAssembly.instantiate(module, imports);
    await nextTask();
    receive(instance, module);
  };
  return new Promise((resolve, reject) => {
    /** @param {any} settings */
    const createPyodideModule = async (settings) => {
      const prepareImports = settings.instantiateWasm;
      /** @type {any} */
      let env;
      settings.instantiateWasm = (/** @type {any} */ imports, /** @type {Function} */ receive) =>
        prepareImports(imports, () => {
          env = imports.env;
          instantiate(imports, receive).catch(reject);
        });
      if (!snapshot) return createModule(settings);
      // The module is instantiated while the snapshot is still arriving.
      const [module, bytes] = await Promise.all([createModule(settings), snapshot.bytes]);
      assets.report("start");
      await nextTask();
      restore(module, env, bytes, snapshot);
      await nextTask();
      return module;
    };
    loadPyodide({
      // Pyodide fetches its wasm late, by a fixed name, and hangs if that fails. So it is given an empty module,
      // and we instantiate the real one.
      indexURL: `${assets.url("empty")}?/`,
      // The bundle holds none of Pyodide's packages, so micropip must not look for them here.
      lockFileContents: { info: assets.build.lockInfo, packages: {} },
      packageBaseUrl: assets.baseUrl,
      createPyodideModule,
      ...options,
    }).then(resolve, reject);
  });
}

/**
 * Put the snapshot in place, but for what the build machine decided and this browser must decide for itself.
 * @param {any} module Emscripten's @param {any} env its imports @param {Uint8Array} bytes @param {Snapshot} snapshot
 */
function restore(module, env, bytes, { facts: { checksum, memorySize, runSync }, isIos }) {
  if (memorySize > module.HEAPU8.length) module.growMemory(memorySize);
  const memory = module.HEAPU32;
  // Python calls its C functions through wasm where the engine can check their types, and else through JavaScript,
  // which is slower and cannot be suspended. This word says which.
  const trampolineAt = (module.__PyRuntime + memory[module.__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET >> 2]) >> 2;
  const trampoline = memory[trampolineAt];
  if (restoreMemory(bytes, memory, module._sbrk(0) >> 2) !== checksum) {
    throw new Error("It is damaged or from another build.");
  }
  // Some releases of iOS crash on the wasm one (WebKit bug 293113), and zero chooses JavaScript's.
  memory[trampolineAt] = isIos ? 0 : trampoline;
  // `run_sync`, and with it `time.sleep`, can wait only where the engine can suspend wasm.
  memory[runSync.at] = module.jspiSupported ? runSync.suspending : runSync.refusing;
  // The C library read the time zone once.
  const [standardName, summerName] = memory.subarray(module._tzname >> 2);
  env._tzset_js(module._timezone, module._daylight, standardName, summerName);
}

/** @param {Assets} assets @param {Downloads} downloads @returns {Promise<Interpreter>} */
async function fromSnapshot(assets, downloads) {
  const { snapshot } = downloads;
  // Pyodide is given its header alone, since the memory is already in place by the time it looks.
  const header = Uint8Array.from(atob(snapshot.facts.header), (character) => character.charCodeAt(0));
  // It is also given an empty standard library. What a snapshot lacks is fetched when something asks for it.
  const options = { stdLibURL: `${assets.url("empty")}?/pyodide.asm.wasm`, _loadSnapshot: header };
  const pyodide = await boot(assets, downloads, options, snapshot);
  const parts = new Parts(assets, pyodide, snapshot.facts.parts);
  await nextTask();
  callPython(pyodide, "pagehand.browser._ffi.thaw.thaw");
  await nextTask();
  return { pyodide, parts };
}

/**
 * Call a function by its dotted name. Running source would first make the browser compile all of Python's compiler.
 * @param {any} pyodide @param {string} name @param {unknown[]} values
 */
export function callPython(pyodide, name, ...values) {
  const proxy = pyodide.pyimport(name);
  try {
    return proxy(...values);
  } finally {
    proxy.destroy();
  }
}
