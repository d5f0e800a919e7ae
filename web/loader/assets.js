// Fetches the bundle's files. Every failure names the file and what the host should change.

/**
 * What `pagehand bundle` made. File names carry a hash of their content.
 * @typedef {object} Build
 * @property {string} version
 * @property {Record<string, {path: string, size: number}>} files
 * @property {object} lockInfo
 * @property {Record<string, SnapshotFacts>} snapshots by the name of the file; none without Node
 * @property {Record<string, string | null>} buildsOn for each part, the part that must be loaded with it
 */

/** @typedef {{checksum: number, header: string, memorySize: number, parts: string[]}} SnapshotFacts */

/** The files of one bundle, by their names without the hash, and how much of them has arrived. */
export class Assets {
  /** @type {Set<(progress: import("../pagehand.js").Progress) => void>} */
  listeners = new Set();
  /** @type {Map<string, Promise<Uint8Array>>} */
  #prefetched = new Map();
  #loaded = 0;
  total = 0;

  /** @param {Build} build @param {string} baseUrl */
  constructor(build, baseUrl) {
    this.build = build;
    this.baseUrl = baseUrl;
  }

  /** @param {string} name */
  url(name) {
    return new URL(this.build.files[name].path, this.baseUrl).href;
  }

  /** @param {string} name @param {Promise<unknown>} [notBefore] */
  async fetch(name, notBefore) {
    this.total += this.build.files[name].size;
    if (notBefore) await notBefore;
    return fetchOrExplain(this.url(name));
  }

  /** Start a download that the next call of `bytes` will finish, or fail with. @param {string} name */
  prefetch(name) {
    const download = this.bytes(name);
    download.catch(() => {});
    this.#prefetched.set(name, download);
  }

  /** @param {string} name @param {Promise<unknown>} [notBefore] @returns {Promise<Uint8Array>} */
  async bytes(name, notBefore) {
    const prefetched = this.#prefetched.get(name);
    this.#prefetched.delete(name);
    if (prefetched) return prefetched;
    const reader = (await this.fetch(name, notBefore)).body?.getReader();
    // The spare byte lets `checked` tell a file that is too long.
    const bytes = new Uint8Array(this.build.files[name].size + 1);
    let length = 0;
    for (let chunk; length < bytes.length && (chunk = (await reader?.read())?.value); length += chunk.length) {
      bytes.set(chunk.subarray(0, bytes.length - length), length);
      this.#count(chunk.length);
    }
    return this.checked(name, bytes.subarray(0, length));
  }

  /** Give `bytes` back if they can be the file of that name. @param {string} name @param {Uint8Array} bytes */
  checked(name, bytes) {
    // A host that answers every path with its index page gives a 200 for a missing file.
    if (bytes.length !== this.build.files[name].size) {
      throw new Error(
        `${this.url(name)} is damaged or is another file. Serve the folder as \`pagehand bundle\` wrote it.`,
      );
    }
    return bytes;
  }

  /**
   * This file counts as arrived only once it is compiled. To watch it come, we would have to copy its stream, and that
   * adds a fifth to the time of a repeat visit.
   * @param {string} name
   */
  async wasm(name) {
    const response = await this.fetch(name);
    const module = await WebAssembly.compileStreaming(response).catch((cause) => {
      throw new Error(`${response.url} could not be compiled. It must arrive whole, as application/wasm.`, { cause });
    });
    this.#count(this.build.files[name].size);
    return module;
  }

  /** @param {string} name */
  async module(name) {
    const url = this.url(name);
    try {
      return await import(/* @vite-ignore */ /* webpackIgnore: true */ url);
    } catch {
      await fetchOrExplain(url);
      // Browsers remember a failed import, so another try needs another address.
      return import(/* @vite-ignore */ /* webpackIgnore: true */ `${url}?retry=${Date.now()}`).catch((cause) => {
        throw new Error(
          `${url} could not be imported. It needs a JavaScript content type, and the CSP's script-src must allow it.`,
          { cause },
        );
      });
    }
  }

  /** @param {import("../pagehand.js").Progress["phase"]} phase */
  report(phase) {
    const loaded = phase === "download" ? Math.min(this.#loaded, this.total) : this.total;
    for (const listener of this.listeners) {
      try {
        listener({ phase, loaded, total: this.total });
      } catch (error) {
        console.error("pagehand: onProgress threw", error);
      }
    }
  }

  /** @param {number} arrived a number of bytes */
  #count(arrived) {
    this.#loaded += arrived;
    this.report("download");
  }
}

/** Fetch a file, or throw an error that says what to check. @param {string} url */
export async function fetchOrExplain(url) {
  const response = await fetch(url).catch((cause) => {
    throw new Error(`${url} could not be fetched. Check the connection, CORS, and the CSP's connect-src.`, { cause });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}. Check that the file is served there.`);
  return response;
}
