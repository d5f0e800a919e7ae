// Watches for signs that the user wants the assistant: a press of any opener, or a pointer that rests on one.

const SITES_OPENER = "[data-pagehand-open]";
/** A pointer that only crosses an opener on its way elsewhere must not cost a download. */
const HOVER_MS = 300;

/**
 * A site's openers are found when they are used, so those that it draws later work too.
 * @param {Element} ownButton
 * @param {{onPress: () => void, onHover: () => void}} listeners
 */
export function watchIntent(ownButton, { onPress, onHover }) {
  /** @param {Event} event */
  const openerOf = (event) =>
    event.composedPath().find((node) => node === ownButton || (node instanceof Element && node.matches(SITES_OPENER)));

  /** @param {Event} event */
  const pressed = (event) => {
    const opener = openerOf(event);
    if (!opener || opener === ownButton) return;
    event.preventDefault(); // The opener may be a link, or a button in a form.
    onPress();
  };
  document.addEventListener("click", pressed, true);
  // While the page has a dialog open, presses of our own button are kept from the document.
  ownButton.addEventListener("click", onPress);

  /** @type {EventTarget | undefined} */
  let hovered;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  /** @param {PointerEvent} event */
  const moved = (event) => {
    const opener = event.type === "pointerover" ? openerOf(event) : undefined;
    if (opener === hovered) return;
    hovered = opener;
    clearTimeout(timer);
    const savesData = /** @type {any} */ (navigator).connection?.saveData;
    if (opener && event.pointerType !== "touch" && !savesData) timer = setTimeout(onHover, HOVER_MS);
  };
  document.addEventListener("pointerover", moved, true);
  // When the pointer leaves the window, it is over nothing else.
  document.addEventListener("pointerout", (event) => event.relatedTarget || moved(event), true);
}
