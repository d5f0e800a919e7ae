// Starts Pyodide in Node, for the build's scripts.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

// Node would first print the line that threw, and Pyodide's script is one line of a megabyte.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

/** The text of a Python script in this folder. @param {string} name */
export const script = (name) => readFileSync(new URL(name, import.meta.url), "utf8");

/** @param {string} folder holds Pyodide @param {object} [options] @returns {Promise<any>} */
export async function startPyodide(folder, options) {
  const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")).href);
  return loadPyodide({ indexURL: folder, ...options });
}

/** Emscripten's half of a start. @param {string} folder @param {object} settings @returns {Promise<any>} */
export const createModule = async (folder, settings) =>
  (await import(pathToFileURL(join(folder, "pyodide.asm.mjs")).href)).default(settings);

/** An interpreter that has the functions of `compile.py`. @param {string} folder @param {object} [options] */
export async function startCompiler(folder, options) {
  const pyodide = await startPyodide(folder, options);
  pyodide.runPython(script("compile.py"));
  return pyodide;
}

/**
 * The memory in use once the wasm module is instantiated, before Python starts.
 * @param {string} folder @param {object} env
 * @returns {Promise<Uint8Array>}
 */
export function freshMemory(folder, env) {
  return new Promise((resolve, reject) => {
    /** @param {object} settings */
    const createPyodideModule = async (settings) => {
      const module = await createModule(folder, Object.assign(settings, { noInitialRun: true }));
      resolve(module.HEAPU8.subarray(0, module._sbrk(0)));
      return new Promise(() => {});
    };
    startPyodide(folder, { env, createPyodideModule }).catch(reject);
  });
}
