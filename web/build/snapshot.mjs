// Run by `pagehand bundle`: node snapshot.mjs PYODIDE_FOLDER LIBRARIES_FOLDER BYTECODE_FOLDER OWN_SOURCES_ZIP OUTPUT_FOLDER
//
// It writes these files:
//   packages.zip        pagehand and its dependencies, compiled
//   snapshot.bin        the interpreter's memory, with all that actions need imported
//   panel_snapshot.bin  the same with the panel imported too, for a page with the launcher
//   page_snapshot.bin   the same with the page actions as well. A page fetches only one of the three.
//   NAME_python.bin     the modules of each part that `parts.py` names
//   NAME_wheels.bin     the packages of a part that has some of its own
//   facts.json          what the loader must know about them

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createModule, script, startCompiler, startPyodide } from "./node.mjs";
import { pack, unlinkFrozen, wipeNewMemory, wipeUnused } from "./pack.mjs";

const PACKAGES = "/lib/pagehand.zip";
const WHEELS = "/tmp/wheels.zip";

const [folder, libraries, bytecode, sources, output] = process.argv.slice(2);
const stdLibURL = join(libraries, "stdlib.zip");
const fresh = [0, 1].map((index) => new Uint32Array(readFileSync(join(libraries, `fresh-${index}.bin`)).buffer));

// Compiling in one interpreter and importing in another keeps the compiler's leftovers out of the snapshots.
const compiler = await startCompiler(folder, { stdLibURL });
compiler.mountNodeFS("/bytecode", bytecode);
compiler.FS.writeFile("/tmp/own.zip", readFileSync(sources));
compiler.FS.writeFile(PACKAGES, readFileSync(join(libraries, "dependencies.zip")));
compiler.runPython(
  `compile_archive("/tmp/own.zip", "${PACKAGES}", "${PACKAGES}", zipfile.ZIP_DEFLATED, remembered_bytecode_of)`,
);
const packages = compiler.FS.readFile(PACKAGES);
writeFileSync(join(output, "packages.zip"), packages);

const pyodide = await startPyodide(folder, {
  stdLibURL,
  _makeSnapshot: true,
  // Without a name of its own, the interpreter would record this script's path on the build machine.
  _sysExecutable: "/bin/python",
  env: { LANG: "C.UTF-8" },
  createPyodideModule: (/** @type {object} */ settings) =>
    createModule(folder, Object.assign(settings, { onRuntimeInitialized: wipeNewMemory })),
});
pyodide.FS.writeFile(PACKAGES, packages);
pyodide.runPython(`__import__("sys").path.append("${PACKAGES}")`);

/**
 * Call a function of one of our scripts, with JSON data and for JSON data. Nothing of the script stays in memory.
 * @param {string} file @param {string} name @param {unknown[]} values
 */
function call(file, name, ...values) {
  const globals = pyodide.toPy({ arguments: JSON.stringify(values) });
  const result = pyodide.runPython(`${script(file)}\nimport json\njson.dumps(${name}(*json.loads(arguments)))`, {
    globals,
  });
  globals.destroy();
  return JSON.parse(result);
}

/** Where Python keeps the C function behind `run_sync`, and the two that Pyodide chooses between as it starts. */
function findRunSync() {
  const module = pyodide._module;
  // A built-in function's third word points to its definition, whose second word is the C function.
  const definition = module.HEAPU32[pyodide.runPython(`id(__import__("pyodide.ffi").ffi.run_sync)`) / 4 + 2];
  const [suspending, refusing] = [module._run_sync, module._run_sync_not_supported].map(module.getFunctionAddress);
  return { at: definition / 4 + 1, suspending, refusing };
}

const runSync = findRunSync();
/** @type {Record<string, object>} */
const snapshots = {};

/** Gives the names of the modules in it. @param {string} name @param {string[]} parts those that are imported */
function takeSnapshot(name, parts) {
  unlinkFrozen(pyodide._module, call("seal.py", "seal"));
  wipeUnused(pyodide._module);
  const { bytes, facts } = pack(pyodide.makeMemorySnapshot(), fresh);
  writeFileSync(join(output, `${name}.bin`), bytes);
  snapshots[name] = { ...facts, parts, runSync };
  return call("parts.py", "loaded_modules");
}

call("parts.py", "import_core");
call("warm_up.py", "warm_up_actions");
const core = takeSnapshot("snapshot", []);

call("parts.py", "import_part", "panel");
call("warm_up.py", "warm_up_panel");
const withPanel = takeSnapshot("panel_snapshot", ["panel"]);

call("parts.py", "import_part", "page");
call("warm_up.py", "warm_up_page_actions");
takeSnapshot("page_snapshot", ["panel", "page"]);

/** @type {Record<string, string | null>} */
const buildsOn = {};
for (const each of [compiler, pyodide]) each.FS.writeFile(WHEELS, readFileSync(join(libraries, "wheels.zip")));
for (const part of call("parts.py", "divide", core, withPanel)) {
  compiler.globals.get("write_part")(compiler.toPy(part.files), part.modules.join(" "), "/tmp/part.zip");
  writeFileSync(join(output, `${part.name}_python.bin`), compiler.FS.readFile("/tmp/part.zip"));
  if (part.wheelFiles.length) {
    compiler.globals.get("write_part")(compiler.toPy({ [WHEELS]: part.wheelFiles }), "", "/tmp/part.zip");
    writeFileSync(join(output, `${part.name}_wheels.bin`), compiler.FS.readFile("/tmp/part.zip"));
  }
  buildsOn[part.name] = part.buildsOn;
}
writeFileSync(join(output, "facts.json"), JSON.stringify({ snapshots, buildsOn }));
