// npm packs only what is in this folder, and the types and the licence are kept once, outside it.

import { copyFileSync, rmSync } from "node:fs";
import { basename } from "node:path";

for (const source of ["../web/pagehand.d.ts", "../LICENSE"]) {
  if (process.argv.includes("--return")) rmSync(basename(source));
  else copyFileSync(source, basename(source));
}
