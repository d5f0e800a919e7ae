// Does what the attributes of pagehand's script tag ask for, and makes the global `pagehand`.
//
// A page may run the script more than once: Turbo does, at each visit, if the tag is in the body. So whatever must
// exist only once is kept in the page's shared state.

import { Launcher } from "../../launcher/launcher.js";
import { pageState } from "../load.js";
import { onceSuccessful } from "../once.js";
import { Registrations } from "./registrations.js";
import { tapWindow } from "../taps.js";

/**
 * @typedef {import("../load.js").Connection} Connection
 * @typedef {import("../load.js").PageState} PageState
 * @typedef {object} TagState
 * @property {Registrations} registrations
 * @property {Record<string, any>} options what `configure` was given
 * @property {Launcher} [launcher]
 * @property {boolean} [awaitsPython] tells a test's `PageDriver` that the page has actions which wait for `load()`
 */

/** The values that each attribute may have. The first is its default. */
const CHOICES = {
  corner: ["bottom-right", "bottom-left", "top-right", "top-left"],
  theme: ["auto", "light", "dark"],
  button: ["always", "when-asking"],
};

/** @param {HTMLScriptElement | undefined} tag @param {ReturnType<typeof import("../load.js").createLoad>} load */
export function followScriptTag(tag, load) {
  const { version } = BUILD;
  const state = pageState(version);
  const shared = (state.tag ??= { registrations: new Registrations(), options: {} });
  const { assistant, pageActions, main, packages = "" } = tag?.dataset ?? {};
  const requirements = packages.split(/[\s,]+/).filter(Boolean);
  const hasPython = Boolean(main) || requirements.length > 0;

  if (assistant !== undefined || pageActions !== undefined) {
    shared.awaitsPython = true;
    addProgram(state, "feedback", async (ready) => ready.call("bringFeedback"));
  }
  // The newest registration of a name wins, so the site's own actions come after the built-in ones.
  if (pageActions !== undefined) {
    tapWindow(window);
    addProgram(state, "page actions", (ready) => ready.tag.addPageActions(shared.options), "page");
  }
  addProgram(state, "registrations", async (ready) => shared.registrations.join(ready));
  if (tag && hasPython) {
    addProgram(state, JSON.stringify([main, requirements]), (ready) => ready.tag.runPython(tag, requirements));
  }

  if (tag && assistant !== undefined) shared.launcher ??= createLauncher(tag, state, shared, load);
  else if (hasPython) load().catch((error) => console.error("pagehand:", error));

  const launcher = () => {
    if (shared.launcher) return shared.launcher;
    throw new Error("This page has no launcher. Give pagehand's script tag a data-assistant attribute.");
  };
  return Object.freeze({
    load,
    version,
    register(/** @type {any} */ actions, /** @type {unknown} */ page) {
      shared.awaitsPython = true;
      return shared.registrations.add(actions, page);
    },
    configure(/** @type {object} */ options) {
      Object.assign(shared.options, options);
      shared.launcher?.draw();
    },
    open: () => launcher().open(),
    close: () => launcher().close(),
  });
}

/**
 * Have `load()` run `program` once in each interpreter, which includes any that replaces a crashed one.
 * @param {PageState} state @param {string} name @param {(connection: Connection) => Promise<void>} program
 * @param {string} [part] a part of the bundle that it needs, which can be fetched beside the interpreter
 */
function addProgram(state, name, program, part) {
  if (state.programs.has(name)) return;
  if (part) (state.wantedParts ??= new Set()).add(part);
  /** @type {WeakMap<Connection, () => Promise<void>>} */
  const runs = new WeakMap();
  state.programs.set(name, (connection) => {
    const run = runs.get(connection) ?? onceSuccessful(() => program(connection));
    runs.set(connection, run);
    return run();
  });
}

/**
 * @param {HTMLScriptElement} tag @param {PageState} state @param {TagState} shared
 * @param {ReturnType<typeof import("../load.js").createLoad>} load
 */
function createLauncher(tag, state, shared, load) {
  (state.wantedParts ??= new Set()).add("panel");
  /** @param {keyof CHOICES} name */
  const chosen = (name) => {
    const [allowed, given] = [CHOICES[name], tag.dataset[name]];
    if (given === undefined || allowed.includes(given)) return given ?? allowed[0];
    console.error(`pagehand: data-${name} must be one of ${allowed.join(", ")}, not "${given}".`);
    return allowed[0];
  };
  const address = tag.dataset.assistant;
  // Unless the site names a corner, it is the one where the lines of our language end.
  const corner = tag.dataset.corner === undefined ? "bottom-end" : chosen("corner");
  return new Launcher({
    // Made absolute now, since a router may change the page's address before the panel is mounted.
    endpoint:
      address && URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI).href : (address ?? ""),
    look: {
      corner,
      theme: chosen("theme"),
      button: chosen("button"),
      docked: "dock" in tag.dataset,
      label: tag.dataset.label,
    },
    scriptUrl: tag.src,
    panelOptions: () => ({ ...shared.options, pageActions: undefined }),
    async connect(onProgress, wanted) {
      state.wanted = wanted;
      await load({ onProgress });
      return /** @type {import("../load.js").Start} */ (state.start).connection;
    },
  });
}
