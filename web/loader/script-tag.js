// `data-main` and `data-packages`. Only Python that the script tag itself names is ever run: anything else in the
// document could have been injected, and running it would get round the page's CSP.

import { fetchOrExplain } from "./assets.js";
import { pageState } from "./load.js";

/**
 * Install and run what the tag names, now and again in any interpreter that replaces a crashed one.
 * @param {HTMLScriptElement} tag @param {string} version @param {() => Promise<unknown>} load
 */
export function followScriptTag(tag, version, load) {
  const { main, packages = "" } = tag.dataset;
  const wanted = packages.split(/[\s,]+/).filter(Boolean);
  const { programs } = pageState(version);
  const key = JSON.stringify([main, wanted]);
  if ((!main && !wanted.length) || programs.has(key)) return;

  /** @type {WeakMap<object, Promise<void>>} */
  const runs = new WeakMap();
  /** @param {import("./load.js").Connection} connection */
  const run = async ({ callWithLibrary }) => {
    const installing = callWithLibrary("install", JSON.stringify(wanted));
    const [source] = await Promise.all([main && readMain(main, tag), installing]);
    if (main) await callWithLibrary("runMain", source, main);
  };
  programs.set(key, (connection) => {
    const running = runs.get(connection) ?? run(connection);
    runs.set(connection, running);
    running.catch(() => runs.delete(connection));
    return running;
  });
  load().catch((error) => console.error("pagehand:", error));
}

/** @param {string} main @param {HTMLScriptElement} tag */
async function readMain(main, tag) {
  if (!main.startsWith("#")) return (await fetchOrExplain(new URL(main, document.baseURI).href)).text();
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve, { once: true }));
  }
  const [inline, ...others] = document.querySelectorAll(`[id="${CSS.escape(main.slice(1))}"]`);
  if (others.length) throw new Error(`data-main="${main}" names more than one element, so none was run.`);
  if (!(inline instanceof HTMLScriptElement) || inline.type !== "text/python") {
    throw new Error(`data-main="${main}" must name a <script type="text/python">.`);
  }
  if (tag.nonce && inline.nonce !== tag.nonce)
    throw new Error(`${main} needs the same nonce as pagehand's script tag.`);
  return inline.text;
}
