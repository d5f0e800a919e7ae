// Run by `pagehand bundle`: node libraries.mjs PYODIDE_FOLDER DEPENDENCIES_ZIP WHEELS_ZIP OUTPUT_FOLDER
//
// It does the slow work that does not depend on pagehand's own code, and writes these files:
//   stdlib.zip, dependencies.zip  the standard library and the packages that pagehand needs, compiled
//   wheels.zip                    the packages that only some parts need, compiled
//   fresh-0.bin, fresh-1.bin      the memory of two interpreters that have not started, in different surroundings

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freshMemory, startCompiler } from "./node.mjs";

const [folder, dependencies, wheels, output] = process.argv.slice(2);

const compiler = await startCompiler(folder);
compiler.FS.writeFile("/tmp/sources.zip", readFileSync(dependencies));
compiler.FS.writeFile("/tmp/wheel-sources.zip", readFileSync(wheels));
compiler.runPython(`
compile_archive("/tmp/wheel-sources.zip", "/tmp/wheels.zip", "/lib/pagehand-wheels", zipfile.ZIP_STORED)
compile_archive("/lib/python314.zip", "/tmp/stdlib.zip", "/lib/python314.zip", zipfile.ZIP_STORED)
compile_archive("/tmp/sources.zip", "/tmp/dependencies.zip", "/lib/pagehand.zip", zipfile.ZIP_DEFLATED)`);
for (const name of ["stdlib.zip", "dependencies.zip", "wheels.zip"]) {
  writeFileSync(join(output, name), compiler.FS.readFile(`/tmp/${name}`));
}

for (const [index, env] of [{}, { HOME: "/home/elsewhere", PADDING: "x".repeat(999) }].entries()) {
  writeFileSync(join(output, `fresh-${index}.bin`), await freshMemory(folder, env));
}
