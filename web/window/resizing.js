// The edges of the window that the user can drag, or move with the arrow keys.

import { element } from "../launcher/dom.js";

const SMALLEST = 320;
const PIXELS_A_KEY = 24;
/** @type {Record<string, Record<string, number>>} */
const ARROWS = { width: { ArrowLeft: -1, ArrowRight: 1 }, height: { ArrowUp: -1, ArrowDown: 1 } };

/**
 * @param {"width" | "height"} dimension
 * @param {HTMLElement} box the window
 * @param {(size: number | undefined, isFinal: boolean) => void} resize undefined is the site's own size
 */
export function createEdge(dimension, box, resize) {
  const isWidth = dimension === "width";
  const node = element("div", {
    class: `edge ${dimension}`,
    part: "edge",
    role: "separator",
    tabindex: "0",
    "aria-orientation": isWidth ? "vertical" : "horizontal",
    "aria-valuemin": String(SMALLEST),
  });
  const size = () => Math.round(box.getBoundingClientRect()[dimension]);
  const largest = () => Math.max(Math.floor(isWidth ? innerWidth * 0.6 : innerHeight - 40), SMALLEST);
  const bounded = (/** @type {number} */ wanted) => Math.round(Math.min(Math.max(wanted, SMALLEST), largest()));
  /** 1 if this is the right or the lower edge, and -1 if it is the other. */
  const outward = () => ((isWidth ? node.offsetLeft : node.offsetTop) > SMALLEST / 4 ? 1 : -1);
  const position = (/** @type {PointerEvent} */ event) => (isWidth ? event.clientX : event.clientY);

  /** @type {((event: PointerEvent) => number) | undefined} */
  let sizeAt;
  node.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const [from, before, sign] = [position(event), size(), outward()];
    sizeAt = (now) => bounded(before + sign * (position(now) - from));
    node.setPointerCapture(event.pointerId);
  });
  node.addEventListener("pointermove", (event) => sizeAt && resize(sizeAt(event), false));
  node.addEventListener("lostpointercapture", () => {
    sizeAt = undefined;
    resize(size(), true);
  });
  node.addEventListener("dblclick", () => resize(undefined, true));
  node.addEventListener("keydown", (event) => {
    const arrow = ARROWS[dimension][event.key];
    if (arrow) resize(bounded(size() + arrow * outward() * PIXELS_A_KEY), true);
    else if (event.key === "Home") resize(SMALLEST, true);
    else if (event.key === "End") resize(largest(), true);
    else if (event.key === "Enter") resize(undefined, true);
    else return;
    event.preventDefault();
  });
  new ResizeObserver(() => {
    node.ariaValueMax = String(Math.max(largest(), size()));
    node.ariaValueNow = String(size());
  }).observe(box);
  return node;
}
