// The launcher's element: a button in a corner of the page, and the window that takes its place when it is open.

import { floatAboveModals } from "../loader/sharing/floating.js";
import shellStyles from "../styles/shell.css" with { type: "text" };
import themeStyles from "../styles/theme.css" with { type: "text" };
import { element, icon } from "./dom.js";
import { Layout } from "./layout.js";
import styles from "./launcher.css" with { type: "text" };

const TAG = "pagehand-launcher";
const POSITION = ["shape", "side", "edge"];
const SPEECH_BUBBLE = "M21 11.5a8.5 8.5 0 0 1-12.3 7.6L3 21l1.9-5.7A8.5 8.5 0 1 1 21 11.5z";

/** It draws what it is told, and decides nothing. The panel is mounted as a child of `host`, where a site's styles reach it. */
export class Frame {
  host = document.createElement(TAG);
  #label = element("span");
  #badge = element("span", { class: "badge", part: "badge" });
  button = element(
    "button",
    { type: "button", class: "primary launcher", part: "launcher", "aria-haspopup": "dialog" },
    icon(SPEECH_BUBBLE),
    this.#label,
    this.#badge,
  );
  closeButton = element("button", { type: "button", class: "tool", part: "close" }, icon("M6 6l12 12M18 6 6 18"));
  /** Holds the panel. */
  slot = element("slot", { hidden: "" });
  window = element("div", { class: "window", part: "window", role: "dialog" }, this.slot);
  #layer = element("div", { class: "layer" }, this.button, this.window);
  /** @type {(() => void) | undefined} */
  #stopFloating;
  #alwaysShowsButton;
  #watcher = new MutationObserver(() => this.attach());

  /** @param {{corner: string, theme: string, button: string, docked: boolean}} look */
  constructor({ corner, theme, button, docked }) {
    // A page that hides `:not(:defined)` elements would otherwise hide this one.
    if (!customElements.get(TAG)) customElements.define(TAG, class extends HTMLElement {});
    this.#alwaysShowsButton = button === "always";
    this.host.setAttribute("corner", corner);
    this.host.setAttribute("theme", theme);
    this.layout = new Layout(this.host, docked);
    // A strict CSP allows an adopted sheet, but not a <style>. The layer lets the rules of `web/window` win.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`@layer{${themeStyles}${shellStyles}${styles}}`);
    const root = this.host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#layer);
  }

  /** Put it in the page, and back again whenever a router or a framework clears the document. */
  attach() {
    if (this.host.isConnected || !document.documentElement) return;
    this.#stopFloating?.();
    // It goes outside <body>, which Turbo and its like replace at each visit.
    this.#stopFloating = floatAboveModals(this.host, this.#layer);
    for (const parent of [document, document.documentElement]) this.#watcher.observe(parent, { childList: true });
  }

  /** The window's shape, side and edge, each "" if it is the usual one. `web/window` has their styles. */
  get position() {
    return POSITION.map((name) => this.host.getAttribute(name) ?? "");
  }

  /** @param {string[]} position */
  place(position) {
    POSITION.forEach((name, index) => {
      if (position[index]) this.host.setAttribute(name, position[index]);
      else this.host.removeAttribute(name);
    });
  }

  get hasFocus() {
    return this.host.contains(document.activeElement);
  }

  /** @param {import("./words.js").Words} words */
  markLanguage({ lang, isRightToLeft }) {
    this.host.lang = lang;
    if (isRightToLeft) this.host.dir = "rtl";
    else this.host.removeAttribute("dir");
  }

  /**
   * @param {boolean} open @param {import("./memory.js").Activity} activity
   * @param {import("./labels.js").Labels} labels @param {string} shortcut
   */
  draw(open, activity, labels, shortcut) {
    const hasNews = activity === "waiting" || activity === "failed";
    this.layout.draw(open);
    this.window.hidden = !open;
    this.button.hidden = open || !this.host.lang || !(this.#alwaysShowsButton || hasNews);
    this.#badge.hidden = !hasNews;
    this.#label.textContent = labels[!hasNews ? "launcher" : activity === "failed" ? "failed" : "questionWaits"];
    this.button.ariaKeyShortcuts = shortcut || null;
    this.button.title = shortcut.replace("Control", labels.controlKey);
    this.window.ariaLabel = labels.assistant;
    this.closeButton.title = this.closeButton.ariaLabel = labels.close;
  }
}
