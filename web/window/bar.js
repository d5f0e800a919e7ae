// The bar that stands in for the window on a small screen, while the assistant works on the page.

import { element, icon } from "../launcher/dom.js";

/** It draws what it is told, and reports each press. */
export class Bar {
  #words = element("bdi");
  #show = element("button", { type: "button", class: "tool", part: "expand" }, icon("m6 15 6-6 6 6"));
  #pause = element("button", { type: "button", part: "pause", hidden: "" });
  #stop = element("button", { type: "button", part: "stop" });
  node = element(
    "div",
    { class: "strip", part: "bar", role: "group" },
    this.#show,
    element("p", { role: "status" }, this.#words),
    this.#pause,
    this.#stop,
  );

  /** @param {{onShow: () => void, onType: () => void, onPause: () => void, onStop: () => void}} listeners */
  constructor({ onShow, onType, onPause, onStop }) {
    this.#show.addEventListener("click", onShow);
    this.#words.parentElement?.addEventListener("click", onShow);
    this.#pause.addEventListener("click", onPause);
    this.#stop.addEventListener("click", onStop);
    // The bar took the focus from the text field, so a letter is still meant for that.
    this.node.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (/^\S$/u.test(key) && !ctrlKey && !metaKey) onType();
    });
  }

  /** The focus goes where a stray key does no harm. */
  focus() {
    this.#show.focus({ preventScroll: true });
  }

  /** @param {string} words @param {boolean} canPause @param {import("../launcher/labels.js").Labels} labels */
  draw(words, canPause, labels) {
    if (!canPause && this.#pause.matches(":focus")) this.focus();
    const text = words || labels.working;
    if (this.#words.textContent !== text) this.#words.textContent = text;
    this.node.ariaLabel = labels.assistant;
    this.#show.title = this.#show.ariaLabel = labels.expand;
    if (this.#stop.textContent !== labels.stop)
      [this.#pause.textContent, this.#stop.textContent] = [labels.pause, labels.stop];
    this.#pause.hidden = !canPause;
  }
}
