// Draws the console. Changing the view really unmounts the old one, as a router would.

import { connectForm, forgetDraft } from "./form.js";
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
  $("#rows").replaceChildren(
    ...store.integrations().map(({ id, name, url, events, retries, health }) => {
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

/** @param {AbortSignal} [signal] @param {(name: string, fraction: number) => void} [onEach] */
export async function testEndpoints(signal, onEach) {
  const integrations = store.integrations();
  const progress = Object.assign($("#progress"), { hidden: false, value: 0, max: integrations.length });
  const button = Object.assign($("#test"), { disabled: true });
  try {
    for (const { id, name } of integrations) {
      onEach?.(name, progress.position);
      await store.testEndpoint(id, signal);
      progress.value++;
    }
  } finally {
    progress.hidden = true;
    button.disabled = false;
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
  if ($("#draft")) connectForm();
  draw();
  dispatchEvent(new Event("viewchange"));
}

store.changes.addEventListener("change", draw);
addEventListener("hashchange", mount);
$("#reset").addEventListener("click", () => {
  store.reset();
  forgetDraft();
  // The view is mounted afresh, so that its form is blank too.
  delete $("#view").dataset.view;
  mount();
});
// For actions.py.
Object.assign(globalThis, { relay: store });
mount();
