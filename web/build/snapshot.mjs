// Run by `pagehand bundle`: node snapshot.mjs PYODIDE_FOLDER SOURCES_ZIP OUTPUT_FOLDER
// Writes packages.zip (compiled), snapshot.bin (the format of loader/snapshot.js) and snapshot.json.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { restoreMemory } from "../loader/snapshot.js";

const [folder, sources, output] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")).href);
const { default: createModule } = await import(pathToFileURL(join(folder, "pyodide.asm.mjs")).href);
const script = (/** @type {string} */ name) => readFileSync(new URL(name, import.meta.url), "utf8");

const BLOCK_WORDS = 16;
const MIN_KEPT_BLOCKS = 4;

/** @param {object} options @param {Uint8Array} packages */
async function start(options, packages) {
  // Without a name of its own, the interpreter would record this script's path on the build machine.
  const pyodide = await loadPyodide({
    indexURL: folder,
    _sysExecutable: "/bin/python",
    env: { LANG: "C.UTF-8" },
    ...options,
  });
  pyodide.FS.writeFile("/lib/pagehand.zip", packages);
  pyodide.runPython(script("warm_up.py"));
  return pyodide;
}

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

/** Freed memory and the dead stack hold leftovers, which would be downloaded like anything else. @param {any} module */
function wipeUnused(module) {
  const taken = [];
  const heapEnd = module._sbrk(0);
  for (let size = 1 << 20; size >= 32; size >>= 1) {
    for (let inHeap = true; inHeap;) {
      const block = module._malloc(size);
      inHeap = block + size <= heapEnd;
      module.HEAPU8.fill(0, block, block + size);
      if (inHeap) taken.push(block);
      else module._free(block);
    }
  }
  for (const block of taken) module._free(block);
  module.HEAPU8.fill(0, module._emscripten_stack_get_end() + 16, module._emscripten_stack_get_current());
}

/** @param {Uint8Array} image Pyodide's snapshot @param {Uint32Array[]} fresh */
function pack(image, fresh) {
  const headerSize = new Uint32Array(image.buffer, 0, 2)[1];
  const memory = new Uint32Array(image.buffer, headerSize);
  /** @type {{start: number, end: number, copied: boolean}[]} */
  const runs = [];
  /** @param {typeof runs} list @param {(typeof runs)[number]} run */
  const extend = (list, run) => {
    const last = list.at(-1);
    if (last?.end === run.start && last.copied === run.copied) last.end = run.end;
    else list.push(run);
  };
  for (let start = 0; start < memory.length; start += BLOCK_WORDS) {
    const block = memory.subarray(start, start + BLOCK_WORDS);
    if (block.every((word) => word === 0)) continue;
    const copied = !fresh.every((base) => block.every((word, index) => word === base[start + index]));
    extend(runs, { start, end: start + BLOCK_WORDS, copied });
  }
  /** @type {typeof runs} */
  const merged = [];
  for (const run of runs) {
    // A short match may be luck that another browser does not share, and a short gap costs more to list than to copy.
    run.copied ||= run.end - run.start < MIN_KEPT_BLOCKS * BLOCK_WORDS;
    const last = merged.at(-1);
    if (last?.copied && run.copied && run.start - last.end <= 4 * BLOCK_WORDS) run.start = last.end;
    extend(merged, run);
  }
  const table = Uint32Array.from([
    merged.length,
    ...merged.flatMap((run) => [run.start, run.end - run.start, Number(run.copied)]),
  ]);
  const copies = merged
    .filter((run) => run.copied)
    .map((run) => image.subarray(headerSize + run.start * 4, headerSize + run.end * 4));
  const bytes = new Uint8Array(Buffer.concat([new Uint8Array(table.buffer), ...copies]));

  const rebuilt = new Uint32Array(memory.length);
  rebuilt.set(fresh[0].subarray(0, memory.length));
  const checksum = restoreMemory(bytes, rebuilt, rebuilt.length);
  if (Buffer.compare(new Uint8Array(rebuilt.buffer), image.subarray(headerSize))) {
    throw new Error("The packed snapshot does not restore the memory it was made from");
  }
  const header = Buffer.from(image.subarray(0, headerSize)).toString("base64");
  return { bytes, facts: { checksum, header, memorySize: memory.byteLength } };
}

// Compiling in one interpreter and importing in another keeps the compiler's leavings out of the snapshot.
const compiler = await start({}, readFileSync(sources));
compiler.runPython(script("compile.py"));
const packages = compiler.FS.readFile("/tmp/packages.zip");
writeFileSync(join(output, "packages.zip"), packages);
writeFileSync(join(output, "boot.zip"), compiler.FS.readFile("/tmp/boot.zip"));

const pyodide = await start({ _makeSnapshot: true, stdLibURL: join(output, "boot.zip") }, packages);
pyodide.runPython(script("seal.py"));
wipeUnused(pyodide._module);
const fresh = [await freshMemory({}), await freshMemory({ HOME: "/home/elsewhere", PADDING: "x".repeat(999) })];
const { bytes, facts } = pack(pyodide.makeMemorySnapshot(), fresh);
writeFileSync(join(output, "snapshot.bin"), bytes);
writeFileSync(join(output, "snapshot.json"), JSON.stringify(facts));
