// What the window shows while there is no panel: a text field that works at once, and how the start is going.

import { element, icon } from "./dom.js";
import { joinTexts } from "./panel-parts.js";

// Safari ends a composition before the Enter that confirmed it, and marks that Enter only with this code.
const COMPOSING_KEY_CODE = 229;

/** It is laid out as the panel is, so that the field stays where it was when the panel takes over. */
export class EarlyView {
  field = element("textarea", { rows: "1", enterkeyhint: "send", part: "input" });
  #title = element("span", { class: "name" });
  bar = element("div", { class: "bar" }, this.#title);
  #send = element("button", { type: "button", class: "primary round", part: "send" }, icon("M12 19V5m-6 6 6-6 6 6"));
  /** What the user has sent. It waits here for Python. */
  #message = element("p", { class: "message", dir: "auto" });
  #status = element("p", { role: "status" });
  #failure = element("p", { role: "alert" });
  #progress = element("progress", { part: "progress" });
  #retry = element("button", { type: "button", class: "primary retry" });
  node = element(
    "div",
    { class: "early" },
    this.bar,
    element(
      "div",
      { class: "middle" },
      this.#message,
      element("div", { class: "news" }, this.#status, this.#failure),
      this.#progress,
      this.#retry,
    ),
    element("div", { class: "field" }, this.field, this.#send),
  );
  /** Settles when the user is not in the middle of composing a character. @type {Promise<unknown>} */
  composed = Promise.resolve();
  /** @type {"loadFailed" | "crashed" | undefined} */
  #failed;
  #failedLoads = 0;
  #labels;

  /**
   * @param {() => import("./labels.js").Labels} labels
   * @param {{onText: (unsent: string) => void, onRetry: () => void}} listeners
   */
  constructor(labels, { onText, onRetry }) {
    this.#labels = labels;
    const edited = () => {
      onText(joinTexts(this.message, this.field.value));
      this.draw();
    };
    const submit = () => {
      this.field.focus();
      if (!this.field.value.trim()) return;
      this.#message.textContent = joinTexts(this.message, this.field.value.trim());
      this.field.value = "";
      edited();
      if (this.#failed) onRetry();
    };
    this.field.addEventListener("input", edited);
    this.field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === COMPOSING_KEY_CODE) return;
      event.preventDefault();
      submit();
    });
    this.field.addEventListener("compositionstart", () => {
      this.composed = new Promise((resolve) => this.field.addEventListener("compositionend", resolve, { once: true }));
    });
    this.#send.addEventListener("click", submit);
    this.#retry.addEventListener("click", () => {
      this.field.focus();
      onRetry();
    });
  }

  /** What the user has sent so far, as one message. */
  get message() {
    return this.#message.textContent ?? "";
  }

  /** Put `draft` in the field, with no message waiting. @param {string} draft */
  reset(draft) {
    this.#message.textContent = "";
    this.field.value = draft;
    this.draw();
  }

  /** Say why there is no panel, or with no cause, that it is on its way. @param {"loadFailed" | "crashed"} [cause] */
  showFailure(cause) {
    this.#failed = cause;
    if (cause === "loadFailed") this.#failedLoads++;
    this.#progress.removeAttribute("value");
    this.draw();
  }

  /** @param {import("../pagehand.js").Progress} progress */
  showProgress({ loaded, total }) {
    // The total grows as further files are asked for, and the bar must not run backwards.
    if (total) this.#progress.value = Math.max(this.#progress.value, loaded / total);
  }

  draw() {
    const labels = this.#labels();
    const status = this.#failed ? "" : this.message ? labels.sendsWhenReady : labels.starting;
    setText(this.#status, status);
    // A page from before the site's latest release may ask for files that are gone, and no retry brings those back.
    const advice = this.#failedLoads > 1 ? ` ${labels.tryReloading}` : "";
    setText(this.#failure, this.#failed ? labels[this.#failed] + advice : "");
    this.#title.textContent = labels.assistant;
    this.#retry.textContent = labels.retry;
    this.field.placeholder = this.field.ariaLabel = labels.placeholder;
    this.field.dir = this.field.value ? "auto" : ""; // An empty field would otherwise turn left to right.
    this.#progress.ariaLabel = labels.starting;
    this.#send.ariaLabel = labels.send;
    this.#send.disabled = !this.field.value.trim();
    this.#message.hidden = !this.message;
    this.#progress.hidden = Boolean(this.#failed);
    this.#retry.hidden = !this.#failed;
  }
}

/** A screen reader would repeat a live region whose text was set again. @param {Node} node @param {string} text */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
