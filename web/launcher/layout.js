// The size that the user has given the window, and whether it is docked. All of a site's tabs remember both.
//
// The page's margin is set here, before the page is first drawn, so that nothing jumps. `web/window` does the rest.

const KEY = "pagehand-layout/1";

/** @typedef {{docked?: boolean, width?: number, height?: number}} Choices sizes are in pixels */

export class Layout {
  /** @type {Choices} */
  choices;
  /** A smaller screen has no room for the page beside a dock. */
  wideScreen = matchMedia("(min-width: 900px) and (min-height: 481px)");
  #sheet = new CSSStyleSheet();
  #host;

  /** @param {HTMLElement} host @param {boolean} docked what the site prefers */
  constructor(host, docked) {
    this.#host = host;
    this.choices = { docked, ...recall() };
  }

  /** The side of the launcher's corner. Until its words have come, the page's direction is the best guess at theirs. */
  get side() {
    const { lang, dir } = this.#host;
    const corner = this.#host.getAttribute("corner") ?? "";
    return /left/.test(corner) || (/end/.test(corner) && (lang ? dir : document.dir) === "rtl") ? "left" : "right";
  }

  /** @param {boolean} open */
  draw(open) {
    const { docked, width, height } = this.choices;
    const pixels = (/** @type {unknown} */ size) => (Number(size) > 0 ? `${Number(size)}px` : "");
    this.#host.style.setProperty("--chosen-width", pixels(width));
    this.#host.style.setProperty("--chosen-height", pixels(height));
    if (!(open && docked && this.wideScreen.matches)) {
      this.#host.removeAttribute("docked");
      return this.#sheet.replaceSync("");
    }
    const [side, room] = [this.side, "var(--pagehand-dock-width)"];
    this.#host.setAttribute("docked", side);
    this.#sheet.replaceSync(
      `@media screen{:root{--pagehand-dock-width:min(${pixels(width) || "var(--pagehand-window-width,400px)"},60vw);` +
        `width:auto!important;margin-${side}:${room}!important;scroll-padding-${side}:${room}}}`,
    );
    if (!document.adoptedStyleSheets.includes(this.#sheet)) document.adoptedStyleSheets.push(this.#sheet);
  }
}

/** @param {Layout} layout @param {Choices} changes */
export function keepChoices(layout, changes) {
  Object.assign(layout.choices, changes);
  try {
    localStorage.setItem(KEY, JSON.stringify({ ...recall(), ...changes }));
  } catch {
    // The storage is full or forbidden, so the choice ends with the page.
  }
}

/** @returns {Choices | undefined} */
function recall() {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "{}");
  } catch {
    return undefined;
  }
}
