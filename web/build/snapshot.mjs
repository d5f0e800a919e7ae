// Run by `pagehand bundle`: node snapshot.mjs PYODIDE_FOLDER LIBRARIES_FOLDER OWN_SOURCES_ZIP OUTPUT_FOLDER
//
// It writes these files:
//   packages.zip        pagehand and its dependencies, compiled
//   snapshot.bin        the interpreter's memory, with all that actions need imported
//   panel_snapshot.bin  the same with the panel imported too, for a page that is known to want it
//   NAME_python.bin     the modules of each part that `parts.py` names
//   facts.json          what the loader must know about them

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { pack, wipeUnused } from "./pack.mjs";

const [folder, libraries, sources, output] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")).href);
const { default: createModule } = await import(pathToFileURL(join(folder, "pyodide.asm.mjs")).href);

const PACKAGES = "/lib/pagehand.zip";

const script = (/** @type {string} */ name) => readFileSync(new URL(name, import.meta.url), "utf8");

/** @param {object} [options] @returns {Promise<any>} */
const start = (options) =>
  loadPyodide({
    indexURL: folder,
    stdLibURL: join(libraries, "stdlib.zip"),
    // Without a name of its own, the interpreter would record this script's path on the build machine.
    _sysExecutable: "/bin/python",
    env: { LANG: "C.UTF-8" },
    ...options,
  });

/** Memory as it is once the module is instantiated, before Python starts. @param {object} env @returns {Promise<Uint32Array>} */
function freshMemory(env) {
  return new Promise((resolve, reject) => {
    /** @param {object} settings */
    const createPyodideModule = async (settings) => {
      resolve((await createModule(Object.assign(settings, { noInitialRun: true }))).HEAPU32);
      return new Promise(() => {});
    };
    loadPyodide({ indexURL: folder, env, createPyodideModule }).catch(reject);
  });
}

// Compiling in one interpreter and importing in another keeps the compiler's leftovers out of the snapshots.
const compiler = await start();
compiler.FS.writeFile("/tmp/own.zip", readFileSync(sources));
compiler.FS.writeFile(PACKAGES, readFileSync(join(libraries, "dependencies.zip")));
compiler.runPython(script("compile.py"));
compiler.runPython(`compile_archive("/tmp/own.zip", "${PACKAGES}", "${PACKAGES}", compressed=True)`);
const packages = compiler.FS.readFile(PACKAGES);
writeFileSync(join(output, "packages.zip"), packages);

const fresh = [await freshMemory({}), await freshMemory({ HOME: "/home/elsewhere", PADDING: "x".repeat(999) })];
const pyodide = await start({ _makeSnapshot: true });
pyodide.FS.writeFile(PACKAGES, packages);

/** Call a function of one of our scripts, for JSON data. Nothing of the script stays in memory. @param {string} file @param {string} call */
function callIn(file, call) {
  const globals = pyodide.toPy({});
  const result = pyodide.runPython(`${script(file)}\n__import__("json").dumps(${call})`, { globals });
  globals.destroy();
  return JSON.parse(result);
}

/** @type {Record<string, object>} */
const snapshots = {};

/** @param {string} name */
function takeSnapshot(name) {
  callIn("seal.py", "seal()");
  wipeUnused(pyodide._module);
  const { bytes, facts } = pack(pyodide.makeMemorySnapshot(), fresh);
  writeFileSync(join(output, `${name}.bin`), bytes);
  snapshots[name] = facts;
}

pyodide.runPython(`__import__("sys").path.append("${PACKAGES}")`);
callIn("parts.py", "import_core()");
callIn("warm_up.py", "warm_up_actions()");
takeSnapshot("snapshot");
const inSnapshot = callIn("parts.py", "loaded_modules()");

callIn("parts.py", 'import_part("panel")');
callIn("warm_up.py", "warm_up_panel()");
takeSnapshot("panel_snapshot");

/** @type {Record<string, string | null>} */
const buildsOn = callIn("parts.py", `write_parts(${JSON.stringify(inSnapshot)})`);
for (const name of Object.keys(buildsOn)) {
  writeFileSync(join(output, `${name}_python.bin`), pyodide.FS.readFile(`/tmp/${name}.zip`));
}
writeFileSync(join(output, "facts.json"), JSON.stringify({ snapshots, buildsOn }));
