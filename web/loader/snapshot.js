// A snapshot holds only the memory that differs from a freshly instantiated interpreter's, which halves its size.
//
// Layout, in 32-bit words: memory size in bytes, Pyodide's header size in bytes, the number of runs; then each run as
// (start, length, is copied) in words; Pyodide's header; the copied words. A run that is not copied is already right
// in fresh memory. Everything outside the runs is zero.

const PREFIX = 3;

/** @param {Uint32Array} words @param {number} sum */
export function checksum(words, sum = 0) {
  for (let index = 0; index < words.length; index++) {
    sum = Math.imul(sum ^ words[index], 0x01000193);
    sum ^= sum >>> 15;
  }
  return sum;
}

/** @param {Uint8Array} bytes */
export function readSnapshot(bytes) {
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
  const [memorySize, headerSize, runCount] = words;
  const headerStart = PREFIX + runCount * 3;
  const layout = words.subarray(0, headerStart + headerSize / 4);
  return {
    memorySize,
    header: bytes.slice(headerStart * 4, headerStart * 4 + headerSize),
    /** Gives the checksum of the result, which proves the file and the fresh memory together. @param {Uint32Array} memory */
    restore(memory) {
      let [source, end, sum] = [layout.length, 0, checksum(layout)];
      for (let run = PREFIX; run < headerStart; run += 3) {
        const [start, length] = [words[run], words[run + 1]];
        memory.fill(0, end, start);
        if (words[run + 2]) memory.set(words.subarray(source, (source += length)), start);
        sum = checksum(memory.subarray(start, (end = start + length)), sum);
      }
      memory.fill(0, end);
      return sum;
    },
  };
}
