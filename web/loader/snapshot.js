// A snapshot holds only the memory that differs from a freshly instantiated interpreter's, which halves its size.
//
// Layout, in 32-bit words: the number of runs; each run as (start, length, is copied); the copied words. A run that is
// not copied is already right in fresh memory. Everything outside the runs is zero.

/** Each word is weighed by its place, with an odd number, so a change to any one word shows. @param {Uint32Array} words */
function checksum(words, sum = 0) {
  const signed = new Int32Array(words.buffer, words.byteOffset, words.length); // Engines read these faster.
  for (let index = 0; index < signed.length; index++) sum ^= Math.imul(signed[index], 2 * index + 1);
  return sum;
}

/**
 * Gives the checksum of the result, which proves the file and the fresh memory together.
 * @param {Uint8Array} bytes
 * @param {Uint32Array} memory
 * @param {number} used the words above this are untouched, and zeroing them would only make the system allocate them
 */
export function restoreMemory(bytes, memory, used) {
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
  const table = words.subarray(0, 1 + words[0] * 3);
  let [source, end, sum] = [table.length, 0, checksum(table)];
  for (let run = 1; run < table.length; run += 3) {
    const [start, length] = [table[run], table[run + 1]];
    memory.fill(0, end, Math.min(start, used));
    if (table[run + 2]) memory.set(words.subarray(source, (source += length)), start);
    sum = checksum(memory.subarray(start, (end = start + length)), sum);
  }
  memory.fill(0, end, used);
  return sum;
}
