// Run by `pagehand bundle`: node libraries.mjs PYODIDE_FOLDER DEPENDENCIES_ZIP OUTPUT_FOLDER
// Compiles the standard library into stdlib.zip, and the packages that pagehand depends on into dependencies.zip.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, dependencies, output] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")).href);

const pyodide = await loadPyodide({ indexURL: folder });
pyodide.FS.writeFile("/tmp/sources.zip", readFileSync(dependencies));
pyodide.runPython(readFileSync(new URL("compile.py", import.meta.url), "utf8"));
pyodide.runPython(`
compile_archive("/lib/python314.zip", "/tmp/stdlib.zip", "/lib/python314.zip", compressed=False)
compile_archive("/tmp/sources.zip", "/tmp/dependencies.zip", "/lib/pagehand.zip", compressed=True)`);
for (const name of ["stdlib.zip", "dependencies.zip"]) {
  writeFileSync(join(output, name), pyodide.FS.readFile(`/tmp/${name}`));
}
