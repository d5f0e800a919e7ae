// Draws the console. Changing the view really unmounts the old one, as a router would.

import * as store from "./store.js";

/** @param {string} selector @returns {any} */
export const $ = (selector) => document.querySelector(selector);
export const currentView = () => (location.hash === "#deliveries" ? "deliveries" : "integrations");

/** @param {(string | number | Node)[]} cells */
function row(cells) {
  const line = document.createElement("tr");
  for (const cell of cells) line.insertCell().append(typeof cell === "number" ? String(cell) : cell);
  return line;
}

/** @param {string} tag @param {object} properties */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
/** @param {string} text */
const badge = (text) => make("span", { className: `badge ${text}`, textContent: text });

function drawIntegrations() {
  for (const [field, value] of Object.entries(store.state.draft)) {
    const input = $(`#draft [name=${field}]`);
    // Leave half-typed text alone unless this field itself has changed.
    if (input.dataset.saved !== String(value)) input.value = input.dataset.saved = value;
  }
  $("#rows").replaceChildren(
    ...store.state.integrations.map(({ id, name, url, events, retries, health }) => {
      const onclick = () => confirm(`Delete ${name}?`) && store.remove(id);
      const remove = make("button", {
        className: "quiet",
        textContent: "Delete",
        ariaLabel: `Delete ${name}`,
        onclick,
      });
      return Object.assign(
        row([name, url.replace("https://", ""), events, retries, badge(health ?? "untested"), remove]),
        { id: `row-${id}` },
      );
    }),
  );
}

export const shownDeliveries = () =>
  store.DELIVERIES.filter(({ status }) => ["all", status].includes($("#filter").value));

export function draw() {
  if ($("#rows")) drawIntegrations();
  $("#deliveries")?.replaceChildren(
    ...shownDeliveries().map((d) => row([d.event, d.integration, d.code, badge(d.status)])),
  );
}

/** @param {AbortSignal} [signal] */
export async function testEndpoints(signal) {
  const progress = Object.assign($("#progress"), { hidden: false, value: 0, max: store.state.integrations.length });
  const button = Object.assign($("#test"), { disabled: true });
  try {
    for (const { id } of store.state.integrations) {
      await store.testEndpoint(id, signal);
      progress.value++;
    }
  } finally {
    progress.hidden = true;
    button.disabled = false;
  }
}

/** @param {() => unknown} change */
function reporting(change) {
  try {
    change();
    $("#form-error").textContent = "";
  } catch (error) {
    $("#form-error").textContent = /** @type {Error} */ (error).message;
  }
}

export function mount() {
  const view = currentView();
  if ($("#view").dataset.view === view) return;
  $("#view").dataset.view = view;
  $("#view").replaceChildren($(`#${view}-view`).content.cloneNode(true));
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.getAttribute("href") === `#${view}` ? "page" : null;
  $("#filter")?.addEventListener("change", draw);
  $("#test")?.addEventListener("click", () => testEndpoints());
  $("#draft")?.addEventListener("change", (/** @type {any} */ { target }) => {
    delete target.dataset.saved;
    reporting(() => store.setField(target.name, target.value));
  });
  $("#draft")?.addEventListener("submit", (/** @type {Event} */ event) => {
    event.preventDefault();
    reporting(store.save);
  });
  draw();
  dispatchEvent(new Event("viewchange"));
}

store.changes.addEventListener("change", draw);
addEventListener("hashchange", mount);
$("#reset").addEventListener("click", store.reset);
// For actions.py.
Object.assign(globalThis, { relay: store });
mount();
