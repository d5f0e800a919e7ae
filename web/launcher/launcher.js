// Decides when Python starts, and what the launcher shows.
//
// The window is open or closed, whatever Python is doing. Python goes from "off" to "starting" when the user shows
// intent or a turn is in progress, and then to "ready", where the panel takes the early view's place. A failed start
// or a crash leads to "failed", which only the user leaves, so that a fault cannot cause a loop of restarts.

import { htmlParsed, scriptsRun } from "../loader/document.js";
import { importOrExplain } from "../loader/fetching.js";
import { onceSuccessful } from "../loader/once.js";
import { focusField, watchShortcut } from "../loader/sharing/shortcut.js";
import { EarlyView } from "./early-view.js";
import { Frame } from "./frame.js";
import { watchIntent } from "./intent.js";
import { labelsIn } from "./labels.js";
import { LauncherMemory } from "./memory.js";
import { partOf, type } from "./panel-parts.js";
import { signedInUser } from "./user.js";
import { followWords } from "./words.js";

/**
 * @typedef {object} Surroundings
 * @property {string} endpoint
 * @property {string} scriptUrl the tag's own address, beside which the bundle's other files lie
 * @property {{corner: string, theme: string, button: string, docked: boolean, label?: string}} look
 * @property {() => Record<string, any>} panelOptions what the site has configured so far
 * @property {(onProgress: (progress: import("../pagehand.js").Progress) => void, wanted?: Promise<unknown>) => Promise<import("../loader/load.js").Connection>} connect
 *   starts Python, and registers the page's actions. It keeps no files until `wanted` settles.
 */

/** The panel has the same default. */
const SHORTCUT = "Control+.";

/** @param {import("./memory.js").Activity} activity */
const isInTurn = (activity) => activity === "running" || activity === "waiting";

/** The assistant that one script tag puts on a page. */
export class Launcher {
  /** @type {"off" | "starting" | "ready" | "failed"} */
  #python = "off";
  #open = false;
  /** @type {import("./memory.js").Activity} */
  #activity = "idle";
  /** @type {import("./panel-parts.js").Panel | undefined} */
  #panel;
  /** Where the focus returns when the window closes. @type {Element | null} */
  #opener = null;
  /** Tells a start that only a hover began that the visitor does want the assistant. @type {((value?: unknown) => void) | undefined} */
  #confirmWanted;
  /** Who is signed in. We ask only once there is a draft. @type {Promise<string> | undefined} */
  #user;
  /** @type {import("./words.js").Words | undefined} */
  #words;
  /** @type {import("../window/index.js").WindowControls | undefined} */
  #controls;
  #surroundings;
  #memory;
  #frame;
  #early;

  /** @param {Surroundings} surroundings */
  constructor(surroundings) {
    this.#surroundings = surroundings;
    this.#memory = new LauncherMemory(surroundings.endpoint);
    const frame = (this.#frame = new Frame(surroundings.look));
    this.#early = new EarlyView(() => this.#labels(), {
      onText: (draft) => this.#keepDraft(draft),
      onRetry: () => this.#start(),
    });
    frame.window.prepend(this.#early.node);
    this.#early.bar.append(frame.closeButton);

    watchIntent(frame.button, { onPress: () => this.open(), onHover: () => this.#startAhead() });
    watchShortcut(
      () => this.#shortcut,
      () => this.#field,
      () => this.open(),
    );
    frame.layout.wideScreen.addEventListener("change", () => this.draw());
    frame.closeButton.addEventListener("click", () => this.close());
    frame.window.addEventListener("keydown", (event) => this.#closeOnEscape(event), true);
    addEventListener("pagehide", () =>
      this.#memory.keep({ focused: this.#open && frame.hasFocus, position: this.#open ? frame.position : [] }),
    );
    // The user may have opened or closed the window on another page, before coming back to this cached one.
    addEventListener("pageshow", (event) => event.persisted && this.#follow());
    followWords(surroundings.scriptUrl, (words) => this.#speak(words));
    this.#follow();
  }

  /** Show the window with the focus in its text field, and start Python if it is not running. */
  open() {
    if (!this.#frame.hasFocus) this.#opener = document.activeElement;
    this.#setOpen(true);
    this.#frame.attach();
    this.#focusField();
    this.#start();
  }

  /** Hide the window. A turn that is under way carries on. */
  close() {
    const hadFocus = this.#frame.hasFocus;
    this.#setOpen(false);
    if (!hadFocus) return;
    const opener = this.#opener?.isConnected && this.#opener !== document.body ? this.#opener : this.#frame.button;
    /** @type {HTMLElement} */ (opener).focus();
    this.#opener = null;
  }

  draw() {
    // Without Python the turn cannot go on here. It stays remembered, since the next page may do better.
    const activity = this.#python === "failed" && isInTurn(this.#activity) ? "failed" : this.#activity;
    this.#frame.draw(this.#open, activity, this.#labels(), this.#shortcut);
    this.#early.draw();
    this.#controls?.draw();
  }

  /** @param {import("./words.js").Words} words */
  #speak(words) {
    const isChange = this.#words && this.#words.lang !== words.lang;
    this.#frame.markLanguage((this.#words = words));
    this.draw();
    // A panel keeps the words that it was mounted with, so a new one takes over its conversation and its draft.
    if (isChange && this.#panel && this.#activity === "idle") {
      const hadFocus = this.#frame.hasFocus;
      this.#panel.dispose();
      this.#setPython("off", undefined, hadFocus);
      this.#start();
    }
  }

  /** Take up where the user left off on the page before. */
  async #follow() {
    const { open, focused, activity, position, draft, author } = this.#memory.recall();
    this.#open = open;
    if (this.#python !== "ready") {
      this.#activity = activity;
      this.#frame.place(open && activity === "running" ? position : []);
      this.#early.reset("");
      this.#user = undefined;
      if (draft) this.#restoreDraft(draft, author);
    }
    this.draw();
    if (open || isInTurn(activity)) this.#start();
    // Attached any sooner, it would come before the page's content in the order of the Tab key.
    await htmlParsed();
    this.#frame.attach();
    if (this.#open && focused && document.activeElement === document.body) this.#focusField();
  }

  #askForUser() {
    const { endpoint, panelOptions } = this.#surroundings;
    // One of the page's scripts may call `configure`.
    return (this.#user ??= scriptsRun().then(() => signedInUser(endpoint, panelOptions())));
  }

  /** Text with no known author is not kept. @param {string} draft */
  async #keepDraft(draft) {
    const author = await (draft ? this.#askForUser() : this.#user);
    this.#memory.keep(draft && author ? { draft, author } : { draft: "", author: "" });
  }

  /** @param {string} draft @param {string} author */
  async #restoreDraft(draft, author) {
    const user = await this.#askForUser();
    if (!user) return; // Its author may well sign in again.
    this.#memory.keep({ draft: "", author: "" });
    // Only the first release of this memory kept a draft without its author.
    if (user === author || !author) type(this.#field, draft, this.#field.value);
  }

  /** A hover is only a guess that the window will open. */
  #startAhead() {
    if (this.#python === "off") this.#start(new Promise((resolve) => (this.#confirmWanted = resolve)));
  }

  /** @param {Promise<unknown>} [wanted] */
  async #start(wanted) {
    if (!wanted) this.#confirmWanted?.();
    if (this.#python === "starting" || this.#python === "ready") return;
    this.#python = "starting";
    this.#early.showFailure(undefined);
    try {
      await this.#mountPanel(wanted);
    } catch (error) {
      console.error("pagehand:", error);
      this.#fail("loadFailed");
    }
  }

  /** @param {Promise<unknown>} [wanted] */
  async #mountPanel(wanted) {
    const [connection, { optionsWhenReady, handOver }] = await Promise.all([
      this.#surroundings.connect((progress) => this.#early.showProgress(progress), wanted),
      this.#loadWindow(),
    ]);
    connection.onCrash(() => this.#fail("crashed"));
    const options = await optionsWhenReady(connection, this.#surroundings, isInTurn(this.#activity));
    this.#frame.attach();
    this.#frame.host.replaceChildren(); // A panel that crashed has left its notice here.
    const panel = await connection.mountInWindow(this.#frame.host, options, this.#setActivity, this.#controls);
    await this.#early.composed;
    if (this.#python !== "starting") return;
    this.#setPython("ready", panel);
    handOver(this.#early, panel, (draft) => this.#keepDraft(draft));
  }

  #loadWindow = onceSuccessful(async () => {
    /** @type {typeof import("../window/index.js")} */
    const script = await importOrExplain(new URL(BUILD.window, this.#surroundings.scriptUrl).href);
    this.#controls = new script.WindowControls(this.#frame, {
      labels: () => this.#labels(),
      field: () => this.#field,
      draw: () => this.draw(),
    });
    this.draw();
    return script;
  });

  /** @param {"loadFailed" | "crashed"} cause */
  #fail(cause) {
    if (this.#python === "failed") return;
    const hadFocus = this.#frame.hasFocus;
    this.#controls?.listen(undefined);
    this.#frame.place([]);
    this.#setPython("failed", undefined, hadFocus);
    this.#early.showFailure(cause);
  }

  /**
   * Show the panel, or with none the early view. If the focus was in the window, it goes to the new text field.
   * @param {"off" | "ready" | "failed"} python @param {import("./panel-parts.js").Panel} [panel]
   */
  #setPython(python, panel, hadFocus = this.#frame.hasFocus) {
    this.#python = python;
    this.#panel = panel;
    this.#early.node.hidden = Boolean(panel);
    this.#frame.slot.hidden = !panel;
    (panel ? partOf(panel, "header") : this.#early.bar).append(this.#frame.closeButton);
    this.draw();
    if (hadFocus) this.#focusField();
  }

  /** @param {boolean} open */
  #setOpen(open) {
    this.#open = open;
    this.#memory.keep({ open });
    this.#frame.place([]);
    this.#setActivity(this.#activity);
    this.#controls?.tell(open ? "open" : "close");
  }

  /** A failure is news only if it ends a turn while the window is closed. @param {import("./memory.js").Activity} activity */
  #setActivity = (activity) => {
    this.#activity = activity === "failed" && (this.#open || this.#activity === "idle") ? "idle" : activity;
    this.#memory.keep({ activity: this.#activity });
    this.draw();
  };

  get #field() {
    return this.#panel ? partOf(this.#panel, "input") : this.#early.field;
  }

  /** @returns {string} */
  get #shortcut() {
    return String(this.#surroundings.panelOptions().shortcut ?? SHORTCUT);
  }

  #focusField() {
    focusField(this.#field);
  }

  /** @param {KeyboardEvent} event */
  #closeOnEscape(event) {
    // The panel gets the key after us, and may use it to close its history or to stop an action.
    if (event.key === "Escape" && !event.isComposing) setTimeout(() => event.defaultPrevented || this.close());
  }

  /** @returns {import("./labels.js").Labels} */
  #labels() {
    const { look, panelOptions } = this.#surroundings;
    const ours = labelsIn(this.#words);
    return { ...ours, launcher: look.label || ours.launcher, ...panelOptions().labels };
  }
}
