// Run by `pagehand bundle`, since Python has no brotli of its own: node compress.mjs INPUT OUTPUT QUALITY

import { readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";

const [input, output, quality] = process.argv.slice(2);
const params = { [constants.BROTLI_PARAM_QUALITY]: Number(quality), [constants.BROTLI_PARAM_LGWIN]: 24 };
writeFileSync(output, brotliCompressSync(readFileSync(input), { params }));
