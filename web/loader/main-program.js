// `data-main` and `data-packages`. Only Python that the script tag itself names is ever run: anything else in the
// document could have been injected, and running it would get round the page's CSP.

import { htmlParsed } from "./document.js";
import { fetchOrExplain } from "./fetching.js";

/**
 * Install the tag's packages, and then run its `data-main`.
 * @param {import("./load.js").Connection} connection @param {HTMLScriptElement} tag @param {string[]} requirements
 */
export async function runPythonOfTag({ callWithLibrary }, tag, requirements) {
  const { main } = tag.dataset;
  const installing = callWithLibrary("install", JSON.stringify(requirements));
  const [source] = await Promise.all([main && readMain(main, tag), installing]);
  if (main) await callWithLibrary("runMain", source, main);
}

/** @param {string} main @param {HTMLScriptElement} tag */
async function readMain(main, tag) {
  if (!main.startsWith("#")) return (await fetchOrExplain(new URL(main, document.baseURI).href)).text();
  await htmlParsed();
  const [inline, ...others] = document.querySelectorAll(`[id="${CSS.escape(main.slice(1))}"]`);
  if (others.length) throw new Error(`data-main="${main}" names more than one element, so none was run.`);
  if (!(inline instanceof HTMLScriptElement) || inline.type !== "text/python") {
    throw new Error(`data-main="${main}" must name a <script type="text/python">.`);
  }
  if (tag.nonce && inline.nonce !== tag.nonce)
    throw new Error(`${main} needs the same nonce as pagehand's script tag.`);
  return inline.text;
}
