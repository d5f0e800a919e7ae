// Turns an interpreter's memory into a snapshot file, in the format that `loader/snapshot.js` describes and reads.

import { restoreMemory } from "../loader/snapshot.js";

const BLOCK_WORDS = 16;
const MIN_KEPT_BLOCKS = 4;

/** @param {Uint32Array} memory @param {number} start */
function blockIsZero(memory, start) {
  for (let index = start; index < start + BLOCK_WORDS; index++) if (memory[index]) return false;
  return true;
}

/** @param {Uint32Array} memory @param {Uint32Array} other @param {number} start */
function blocksDiffer(memory, other, start) {
  for (let index = start; index < start + BLOCK_WORDS; index++) if (memory[index] !== other[index]) return true;
  return false;
}

/**
 * Have Python's allocator zero each block that it gives out. An object's padding would otherwise keep what lay there
 * before, which is a tenth of the download. Only this process's table of functions changes, and no snapshot holds that.
 * @this {any} Emscripten's module, before Python starts
 */
export function wipeNewMemory() {
  const allocate = (/** @type {number} */ _context, /** @type {number} */ size) => {
    const block = this._malloc(size || 1);
    this.HEAPU8.fill(0, block, block + this._malloc_usable_size(block));
    return block;
  };
  const allocator = this._malloc(20); // A `PyMemAllocatorEx`, whose second word is the function that allocates.
  this._PyMem_GetAllocator(0, allocator);
  this.wasmTable.set(this.HEAPU32[allocator / 4 + 1], this.convertJsFunctionToWasm(allocate, "iii"));
  this._free(allocator);
}

/**
 * Take the objects that `gc.freeze()` has set aside off the collector's list, whose links are a fourteenth of the download.
 * Each then has one spare link as both of its neighbours. An object that is freed writes to those, and nothing reads them.
 * @param {any} module Emscripten's @param {number} object the address of any frozen object
 */
export function unlinkFrozen(module, object) {
  const [spare, words, heapStart] = [module._calloc(1, 8), module.HEAPU32, module._emscripten_stack_get_base()];
  // A link is two words before its object, the next and the previous. The lowest two bits of each are flags.
  let link = object - 8;
  do {
    const next = words[link / 4] & ~3;
    const neighbour = link < heapStart ? link : spare; // The list's head, which is not on the heap, now stands alone.
    for (const at of [link / 4, link / 4 + 1]) words[at] = neighbour | (words[at] & 3);
    link = next;
  } while (link !== object - 8);
}

/**
 * Zero the freed memory and the dead stack. They hold leftovers, which would be downloaded like anything else.
 * @param {any} module Emscripten's
 */
export function wipeUnused(module) {
  const taken = [];
  const heapEnd = module._sbrk(0);
  for (let size = 1 << 20; size >= 8; size >>= 1) {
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

/**
 * Give the file to serve, and the facts that the loader needs to restore it.
 * @param {Uint8Array} image Pyodide's snapshot
 * @param {Uint32Array[]} fresh the memory of interpreters that have not started; what all agree on is left out
 */
export function pack(image, fresh) {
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
    if (blockIsZero(memory, start)) continue;
    const copied = fresh.some((base) => blocksDiffer(memory, base, start));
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
