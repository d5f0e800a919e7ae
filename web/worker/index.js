// A second interpreter in a worker, for work that would make the page stand still. `pagehand/browser/_ffi/worker.py`
// is the Python of both sides. The page imports this script to start the worker, and the worker then runs it too.

import { Assets } from "../loader/assets.js";
import { messageOf } from "../loader/bridge/encode.js";
import { callPython, isOnIos, startInterpreter } from "../loader/interpreter.js";
import { partsForPython } from "../loader/parts.js";

/** @typedef {ReturnType<import("../loader/parts.js").Parts["origin"]> & {isIos: boolean}} Origin */

/** The page's side. The worker answers each message once, and is sent the next only after that. */
export class PythonWorker {
  /** @type {Worker | undefined} */
  #worker;

  /** Rejects if the page may not have a worker. @param {Origin} origin */
  async start(origin) {
    // A worker's script must be of the page's own origin, and the bundle may be on another.
    const isOwn = new URL(import.meta.url).origin === location.origin;
    const source = new Blob([`import ${JSON.stringify(import.meta.url)}`], { type: "text/javascript" });
    this.#worker = new Worker(isOwn ? import.meta.url : URL.createObjectURL(source), { type: "module" });
    await this.ask({ ...origin, isIos: isOnIos() });
  }

  /** @param {unknown} message @returns {Promise<unknown>} */
  ask(message) {
    const worker = /** @type {Worker} */ (this.#worker);
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => ("error" in data ? reject(new Error(data.error)) : resolve(data.answer));
      worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error(event.message ?? "Its script did not load. Check the CSP's worker-src."));
      };
      worker.postMessage(message);
    });
  }

  /** Ends whatever it is doing, and gives its memory back. */
  stop() {
    this.#worker?.terminate();
  }
}

const reportFailure = (/** @type {unknown} */ error) => postMessage({ error: messageOf(error) });

/** The worker's side. It starts from the page's own snapshot, which the browser has already. @param {Origin} origin */
async function startPython({ build, baseUrl, parts: present, isIos }) {
  const assets = new Assets(build, baseUrl, { listeners: new Set(), total: 0 });
  const { pyodide, parts } = await startInterpreter(assets, new Set(present), isIos);
  pyodide._api.on_fatal = reportFailure;
  await parts.load("worker");
  return callPython(pyodide, "pagehand.browser._ffi.worker.serve", partsForPython(parts));
}

if (!globalThis.document) {
  /** @type {((request: unknown) => Promise<unknown>) | undefined} */
  let python;
  // Loading our part imports this script, and WebKit then runs it a second time.
  onmessage ??= async ({ data }) => {
    try {
      postMessage({ answer: python ? await python(data) : void (python = await startPython(data)) });
    } catch (error) {
      reportFailure(error);
    }
  };
}
