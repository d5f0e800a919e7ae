// Starts an interpreter for `load()`: chooses the files that this page needs, and asks for them all at once.
// This half of the loader is fetched only when Python starts, which keeps the entry scripts small.

import { connect } from "./bridge/api.js";
import { Assets } from "./assets.js";
import { adopt, bestSnapshot, startInterpreter } from "./interpreter.js";
import { PageLanguage } from "./language.js";
import { JOB_BAR_KEY } from "./parts.js";

/**
 * @typedef {object} Request
 * @property {string} folder where the bundle is served
 * @property {import("./load.js").Watchers} watchers
 * @property {any} [pyodide] the host's own interpreter, to use in place of ours
 * @property {Set<string>} [wantedParts] parts of the bundle that the page is sure to need
 * @property {Promise<unknown>} [wanted] settles when a visitor who has only pointed at the assistant opens it
 * @property {symbol} pinKey where the page's shared runtime is kept
 * @property {() => void} onDeath
 */

const EMPTY_WASM = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]);
/** Writing the files any sooner would slow the page's first use of Python, such as mounting the panel. */
const KEEP_AFTER_MS = 1000;
const LONGEST_LEAVING_MS = 10_000;

/** @param {Request} request */
export async function start({ folder, watchers, pyodide, wantedParts = new Set(), wanted, pinKey, onDeath }) {
  const assets = new Assets(BUILD, folder, watchers);
  const language = new PageLanguage(assets);
  const interpreter = pyodide
    ? adopt(assets, pyodide, await assets.bytes("sources"))
    : await startOwnInterpreter(assets, wantedParts);
  Promise.resolve(wanted).then(() => setTimeout(() => assets.keepDownloads(), KEEP_AFTER_MS));
  const connection = connect(interpreter, language, BUILD.version, pinKey, onDeath);
  await language.follow((...values) => connection.call("useLanguage", ...values));
  return connection;
}

/** @param {Assets} assets @param {Set<string>} wantedParts */
async function startOwnInterpreter(assets, wantedParts) {
  try {
    new WebAssembly.Module(EMPTY_WASM);
  } catch (cause) {
    throw new Error("This page may not run WebAssembly. Add 'wasm-unsafe-eval' to its CSP's script-src.", { cause });
  }
  const hasJob = isInJob();
  if (hasJob) {
    const job = await assets.module("jobs_script");
    // Should the next page never come, Python starts here after all.
    if (await job.runErrand()) await new Promise((resolve) => setTimeout(resolve, LONGEST_LEAVING_MS));
    job.hastenCollection();
  }
  const starting = startInterpreter(assets, wantedParts);
  const [, { parts }] = bestSnapshot(assets.build, wantedParts);
  for (const part of [...wantedParts, ...(hasJob ? ["jobs"] : [])]) {
    if (!parts.includes(part)) assets.prefetch(`${part}_python`);
    if (`${part}_script` in assets.build.files) assets.module(`${part}_script`).catch(() => {});
  }
  return starting;
}

function isInJob() {
  try {
    return JOB_BAR_KEY in sessionStorage;
  } catch {
    return false; // The browser refuses storage.
  }
}
