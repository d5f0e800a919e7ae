// What a script tag's attributes ask of a running interpreter: `data-page-actions`, `data-packages` and `data-main`.
//
// Only Python that the tag itself names is ever run: anything else in the document could have been injected, and
// running it would get round the page's CSP.

import { htmlParsed, scriptsRun } from "../document.js";
import { fetchOrExplain } from "../fetching.js";

/** @typedef {(name: string, ...values: unknown[]) => any} Call */

/** @param {import("../../pagehand.js").Pagehand} api @param {Call} call @param {Call} callWithLibrary */
export const tagPrograms = (api, call, callWithLibrary) => ({
  /** @param {Record<string, any>} options those of `configure`, which one of the page's scripts may yet call */
  async addPageActions(options) {
    await scriptsRun();
    const actions = await api.createPageActions(options.pageActions);
    call("sharedRuntimeOfTag").register(actions);
  },

  /** Install the tag's packages, and then run its `data-main`. @param {HTMLScriptElement} tag @param {string[]} requirements */
  async runPython(tag, requirements) {
    const { main } = tag.dataset;
    const installing = callWithLibrary("install", JSON.stringify(requirements));
    const [source] = await Promise.all([main && readMain(main, tag), installing]);
    if (main) await callWithLibrary("runMain", source, main);
  },
});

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
