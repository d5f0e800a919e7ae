// What only an open window needs, and so is fetched only then: the dock, the edges that resize it, and its bar.
// `pagehand/browser/panel/window` decides where the window goes while the assistant works. This carries that out.

import { element, icon } from "../launcher/dom.js";
import { keepChoices } from "../launcher/layout.js";
import { Bar } from "./bar.js";
import pageStyles from "./page.css" with { type: "text" };
import { createEdge } from "./resizing.js";
import { Room } from "./room.js";
import styles from "./window.css" with { type: "text" };

export { handOver, optionsWhenReady } from "./handover.js";

const DOCK_ICONS = { left: "M3 5h18v14H3zM9 5v14", right: "M3 5h18v14H3zM15 5v14" };
const FLOAT_ICON = "M3 5h18v14H3zM12 11h6v5h-6z";

/**
 * @typedef {object} Launcher what this needs of it
 * @property {() => import("../launcher/labels.js").Labels} labels
 * @property {() => HTMLTextAreaElement} field
 * @property {() => void} draw
 */

/** @typedef {"open" | "close" | "dock" | "resize" | "stop" | "pause"} News */

export class WindowControls {
  #dock = element("button", { type: "button", class: "tool", part: "dock" });
  /** As `window.css` has it. */
  #smallScreen = matchMedia("(max-width: 520px), (max-height: 480px)");
  #room = new Room();
  /** @type {[words: string, canPause: boolean]} */
  #progress = ["", false];
  /** @type {((news: News) => void) | undefined} */
  #listener;
  /** Stop can be pressed on a new page before Python is up there. */
  #owesStop = false;
  #frame;
  #launcher;
  #bar;
  #edges;

  /** @param {import("../launcher/frame.js").Frame} frame @param {Launcher} launcher */
  constructor(frame, launcher) {
    this.#frame = frame;
    this.#launcher = launcher;
    const { layout } = frame;
    this.#bar = new Bar({
      onShow: () => this.tell("open"),
      onType: () => (this.tell("open"), launcher.field().focus()),
      onPause: () => this.tell("pause"),
      onStop: () => this.tell("stop"),
    });
    this.#edges = /** @type {const} */ (["width", "height"]).map((dimension) =>
      createEdge(dimension, frame.window, (size, isFinal) => {
        layout.choices[dimension] = size;
        if (isFinal) keepChoices(layout, { [dimension]: size });
        launcher.draw();
      }),
    );
    this.#dock.addEventListener("click", () => {
      keepChoices(layout, { docked: !layout.choices.docked });
      launcher.draw();
      this.tell("dock");
    });
    addEventListener("resize", () => (this.#makeRoom(), this.tell("resize")));
    // The window has no width until it is in the page.
    new ResizeObserver(() => this.#makeRoom()).observe(frame.window);

    frame.host.shadowRoot?.adoptedStyleSheets.push(sheetOf(styles));
    document.adoptedStyleSheets.push(sheetOf(pageStyles));
    frame.window.tabIndex = -1;
    frame.window.append(...this.#edges);
    frame.window.after(this.#bar.node);
  }

  draw() {
    const [{ layout, closeButton }, labels] = [this.#frame, this.#launcher.labels()];
    const label = layout.choices.docked ? labels.undock : labels.dock;
    if (this.#dock.nextSibling !== closeButton) closeButton.before(this.#dock);
    if (this.#dock.title !== label)
      this.#dock.replaceChildren(icon(layout.choices.docked ? FLOAT_ICON : DOCK_ICONS[layout.side]));
    this.#dock.title = this.#dock.ariaLabel = label;
    this.#dock.hidden = !layout.wideScreen.matches;
    [this.#edges[0].ariaLabel, this.#edges[1].ariaLabel] = [labels.width, labels.height];
    this.#bar.draw(...this.#progress, labels);
    this.#makeRoom();
  }

  /** Pass on what the user did. Opening or closing the window first brings it back to its own place. @param {News} news */
  tell(news) {
    if (news === "open" || news === "close") this.place("", "", "");
    if (news === "stop") this.#owesStop = !this.#listener;
    this.#listener?.(news);
  }

  // Python calls the rest.

  /** @param {((news: News) => void) | undefined} listener */
  listen(listener) {
    this.#listener = listener;
    if (this.#owesStop) this.tell("stop");
  }

  get facts() {
    const { host, window } = this.#frame;
    return {
      isOpen: !window.hidden,
      isSmall: this.#smallScreen.matches,
      isDocked: host.hasAttribute("docked"),
      isWriting: Boolean(this.#launcher.field().value),
    };
  }

  /** The one of the window, its bar and its button that is on show. */
  get shown() {
    const { window, button } = this.#frame;
    return window.hidden ? button : this.position[0] === "bar" ? this.#bar.node : window;
  }

  get position() {
    return this.#frame.position;
  }

  /** "" is the usual one of each. @param {"" | "half" | "low" | "bar"} shape @param {"" | "left" | "right"} side @param {"" | "top" | "bottom"} edge */
  place(shape, side, edge) {
    const { window, hasFocus } = this.#frame;
    const [wasBar, isBar] = [this.position[0] === "bar", shape === "bar"];
    this.#frame.place([shape, side, edge]);
    if (wasBar === isBar || !hasFocus) return;
    if (isBar) this.#bar.focus();
    // In the text field, the focus would raise a phone's keyboard over the answer.
    else (matchMedia("(pointer: coarse)").matches ? window : this.#launcher.field()).focus({ preventScroll: true });
  }

  /** @param {string} words @param {boolean} canPause */
  showProgress(words, canPause) {
    this.#progress = [words, canPause];
    this.#bar.draw(words, canPause, this.#launcher.labels());
  }

  #makeRoom() {
    const { host, window } = this.#frame;
    this.#room.make(window.offsetWidth ? host.getAttribute("docked") : null, window.offsetWidth);
  }
}

/** @param {string} css */
function sheetOf(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}
