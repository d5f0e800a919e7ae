// Starts Pyodide: from the build's memory snapshot if that is sound, and otherwise the ordinary way.

import { messageOf } from "./encode.js";
import { restoreMemory } from "./snapshot.js";

/** @typedef {import("./assets.js").Assets} Assets */
/** @typedef {{pyodide: any, loadLibrary: () => Promise<void>}} Interpreter */

const PACKAGES = "/lib/pagehand.zip";
const STANDARD_LIBRARY = "/lib/python314.zip";
const EMPTY_WASM = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]);

const nextTask = () =>
  new Promise((resolve) => {
    // Unlike a timer, a message is not held back in a hidden tab.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

/** @param {Assets} assets @returns {Promise<Interpreter>} */
export async function startInterpreter(assets) {
  try {
    new WebAssembly.Module(EMPTY_WASM);
  } catch (cause) {
    throw new Error("This page may not run WebAssembly. Add 'wasm-unsafe-eval' to its CSP's script-src.", { cause });
  }
  const wasm = compile(assets, "wasm");
  const snapshot = assets.build.snapshot && assets.bytes("snapshot");
  snapshot?.catch(() => {});
  const parts = await Promise.all([
    assets.module("pyodide"),
    assets.module("emscripten"),
    wasm,
    compile(assets, "empty"),
  ]);
  const boot = booter(assets, parts[0].loadPyodide, parts[1].default, parts[2]);
  if (snapshot) {
    try {
      return await fromSnapshot(assets, boot, snapshot);
    } catch (error) {
      console.warn(`pagehand: starting the slow way, since the snapshot is unusable. ${messageOf(error)}`);
    }
  }
  const [, packages] = await Promise.all([assets.bytes("stdlib"), assets.bytes("packages")]);
  assets.report("start");
  return adopt(await boot({ stdLibURL: assets.url("stdlib") }), packages);
}

/** Make pagehand importable. It goes last on the path, so a host's own copy of anything wins. @param {any} pyodide @param {Uint8Array} packages */
export function adopt(pyodide, packages) {
  pyodide.FS.writeFile(PACKAGES, packages);
  pyodide.runPython(`__import__("sys").path.append("${PACKAGES}")`);
  return { pyodide, loadLibrary: async () => {} };
}

/** @param {Assets} assets @param {string} name */
async function compile(assets, name) {
  const response = await assets.fetch(name);
  return WebAssembly.compileStreaming(response).catch((cause) => {
    throw new Error(`${response.url} could not be compiled. It must arrive whole, as application/wasm.`, { cause });
  });
}

/** @param {Assets} assets @param {Function} loadPyodide @param {Function} createModule @param {WebAssembly.Module} wasm */
function booter(assets, loadPyodide, createModule, wasm) {
  /** @param {object} options @param {Promise<Uint8Array>} [snapshot] @returns {Promise<any>} */
  return (options, snapshot) =>
    new Promise((resolve, reject) => {
      /** @param {any} settings */
      const createPyodideModule = async (settings) => {
        const prepareImports = settings.instantiateWasm;
        /** @type {any} */
        let env;
        settings.instantiateWasm = (/** @type {any} */ imports, /** @type {Function} */ receive) =>
          prepareImports(imports, () => {
            env = imports.env;
            WebAssembly.instantiate(wasm, imports)
              .then((instance) => nextTask().then(() => receive(instance, wasm)))
              .catch(reject);
          });
        const facts = assets.build.snapshot;
        if (!snapshot || !facts) return createModule(settings);
        settings.INITIAL_MEMORY = facts.memorySize;
        // The module is instantiated while the snapshot is still arriving.
        const [module, bytes] = await Promise.all([createModule(settings), snapshot]);
        assets.report("start");
        await nextTask();
        if (restoreMemory(bytes, module.HEAPU32, module._sbrk(0) >> 2) !== facts.checksum) {
          throw new Error("It is damaged or from another build.");
        }
        // The C library read the time zone once, on the build machine.
        const [standardName, summerName] = module.HEAPU32.subarray(module._tzname >> 2);
        env._tzset_js(module._timezone, module._daylight, standardName, summerName);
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

/** @param {Assets} assets @param {ReturnType<typeof booter>} boot @param {Promise<Uint8Array>} snapshot @returns {Promise<Interpreter>} */
async function fromSnapshot(assets, boot, snapshot) {
  // Pyodide is given its header alone, since the memory is already in place by the time it looks.
  const header = Uint8Array.from(atob(assets.build.snapshot?.header ?? ""), (character) => character.charCodeAt(0));
  const pyodide = await boot(
    { stdLibURL: `${assets.url("empty")}?/pyodide.asm.wasm`, _loadSnapshot: header },
    snapshot,
  );
  pyodide.runPython("thaw()");
  await nextTask();
  // Everything that actions need is in memory. The rest of Python waits until something could import it.
  const loadLibrary = async () => {
    const [stdlib, packages] = await Promise.all([assets.bytes("stdlib"), assets.bytes("packages")]);
    pyodide.FS.writeFile(STANDARD_LIBRARY, stdlib, { canOwn: true });
    pyodide.FS.writeFile(PACKAGES, packages, { canOwn: true });
    pyodide.runPython(`__import__("sys").path_importer_cache.clear()`);
  };
  return { pyodide, loadLibrary };
}
