// Keeps the interpreter and its snapshot uncompressed in the origin's Cache Storage. The browser's HTTP cache holds them
// as they were sent, and unpacking them would otherwise take half of every later start.
//
// Any script on the origin can write to that storage, and these files are code. So a kept file is used only if it has
// the SHA-256 that the build recorded. Where the browser has no such storage or refuses it, nothing is kept.

/** The number is the version of this format. */
const CACHE = "pagehand-files/1";
/** A cache's keys must be addresses. Nothing is ever requested from this one. */
const KEY_ROOT = "https://pagehand.invalid";

/** @typedef {{name: string, sha256: string, bytes: Uint8Array<ArrayBuffer>}} Download */

/** The kept copy of a file, if there is a sound one. @param {string} name @param {string} sha256 */
export async function readKept(name, sha256) {
  try {
    const response = await caches.match(keyOf(name, sha256), { cacheName: CACHE });
    if (!response) return undefined;
    const bytes = new Uint8Array(await response.arrayBuffer());
    return (await hashOf(bytes)) === sha256 ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Keep the sound downloads, and delete whatever this build cannot use, so that the cache does not grow with each release.
 * @param {Download[]} downloads @param {import("./assets.js").Build["files"]} files all of this build's
 */
export async function keep(downloads, files) {
  const usable = Object.entries(files).flatMap(([name, { sha256 }]) => (sha256 ? [keyOf(name, sha256)] : []));
  try {
    if (!usable.length) return void (await caches.delete(CACHE));
    const cache = await caches.open(CACHE);
    for (const key of await cache.keys()) if (!usable.includes(key.url)) await cache.delete(key);
    for (const { name, sha256, bytes } of downloads) {
      if ((await hashOf(bytes)) === sha256) await cache.put(keyOf(name, sha256), new Response(bytes));
    }
  } catch (error) {
    // The site's own data has the better claim to the last of the room.
    if (error instanceof Error && error.name === "QuotaExceededError") await caches.delete(CACHE).catch(() => {});
  }
}

/** @param {string} name @param {string} sha256 */
const keyOf = (name, sha256) => `${KEY_ROOT}/${name}/${sha256}`;

/** @param {Uint8Array<ArrayBuffer>} bytes */
async function hashOf(bytes) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
