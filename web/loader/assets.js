// The bundle's files. Every failure names the file and what the host should change.

import { fetchOrExplain, importOrExplain } from "./fetching.js";
import { keep, readKept } from "./kept-files.js";

/**
 * What `pagehand bundle` made. File names carry a hash of their content.
 * @typedef {object} Build
 * @property {string} version
 * @property {Record<string, {path: string, size: number, sha256?: string}>} files those with a hash may be kept
 * @property {object} lockInfo
 * @property {Record<string, SnapshotFacts>} snapshots by the name of the file
 * @property {Record<string, string | null>} buildsOn for each part, the part that must be loaded with it
 */

/** @typedef {{checksum: number, header: string, memorySize: number, parts: string[], runSync: Record<string, number>}} SnapshotFacts */

/** The files of one bundle, by their names without the hash, and how much of them has arrived. */
export class Assets {
  /** @type {Map<string, Promise<Uint8Array<ArrayBuffer>>>} */
  #prefetched = new Map();
  /** @type {import("./kept-files.js").Download[]} */
  #worthKeeping = [];
  #loaded = 0;
  #watchers;

  /** @param {Build} build @param {string} baseUrl @param {import("./load.js").Watchers} watchers */
  constructor(build, baseUrl, watchers) {
    this.build = build;
    this.baseUrl = baseUrl;
    this.#watchers = watchers;
  }

  /** @param {string} name */
  url(name) {
    return new URL(this.build.files[name].path, this.baseUrl).href;
  }

  /** Start a download that the next call of `bytes` will finish, or fail with. @param {string} name */
  prefetch(name) {
    const download = this.bytes(name);
    download.catch(() => {});
    this.#prefetched.set(name, download);
  }

  /** @param {string} name @returns {Promise<Uint8Array<ArrayBuffer>>} */
  async bytes(name) {
    const prefetched = this.#prefetched.get(name);
    this.#prefetched.delete(name);
    if (prefetched) return prefetched;
    const { size, sha256 } = this.build.files[name];
    this.#watchers.total += size;
    const kept = sha256 && (await readKept(name, sha256));
    if (kept) {
      this.#count(size);
      return kept;
    }
    const bytes = await this.#download(name);
    if (sha256) this.#worthKeeping.push({ name, sha256, bytes });
    return bytes;
  }

  /** Keep the large files that had to be downloaded, for the next visit. */
  keepDownloads() {
    return keep(this.#worthKeeping.splice(0), this.build.files);
  }

  /** @param {string} name */
  async #download(name) {
    const reader = (await fetchOrExplain(this.url(name))).body?.getReader();
    // The spare byte lets `checked` tell a file that is too long.
    const bytes = new Uint8Array(this.build.files[name].size + 1);
    let length = 0;
    for (let chunk; length < bytes.length && (chunk = (await reader?.read())?.value); length += chunk.length) {
      bytes.set(chunk.subarray(0, bytes.length - length), length);
      this.#count(chunk.length);
    }
    return this.checked(name, bytes.subarray(0, length));
  }

  /** Give `bytes` back if they can be the file of that name. @param {string} name @param {Uint8Array<ArrayBuffer>} bytes */
  checked(name, bytes) {
    // A host that answers every path with its index page gives a 200 for a missing file.
    if (bytes.length !== this.build.files[name].size) {
      throw new Error(
        `${this.url(name)} is damaged or is another file. Serve the folder as \`pagehand bundle\` wrote it.`,
      );
    }
    return bytes;
  }

  /** @param {string} name */
  async wasm(name) {
    return WebAssembly.compile(await this.bytes(name)).catch((cause) => {
      throw new Error(`${this.url(name)} could not be compiled. It is damaged, or this browser is too old.`, { cause });
    });
  }

  /** Pyodide fetches the empty module by itself, and would hang if it came with the wrong type. */
  async checkWasmType() {
    const response = await fetchOrExplain(this.url("empty"));
    await WebAssembly.compileStreaming(response).catch((cause) => {
      throw new Error(`${response.url} could not be compiled. It must arrive whole, as application/wasm.`, { cause });
    });
  }

  /** @param {string} name */
  module(name) {
    return importOrExplain(this.url(name));
  }

  /** @param {import("../pagehand.js").Progress["phase"]} phase */
  report(phase) {
    const { listeners, total } = this.#watchers;
    const loaded = phase === "download" ? Math.min(this.#loaded, total) : total;
    for (const listener of listeners) {
      try {
        listener({ phase, loaded, total });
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
