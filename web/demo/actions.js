// The console's JavaScript actions. actions.py creates the shared runtime and adds the Python ones.

import { $, currentView, draw, mount, shownDeliveries, testEndpoints } from "./console.js";
import * as store from "./store.js";

/** @typedef {import("../pagehand.js").Action} Action @typedef {{field: store.Field, value: string | number}} FieldArgs */

const LABELS = { name: "Name", url: "Endpoint", events: "Events", retries: "Retries", timeout: "Timeout" };

/** @param {Record<string, object>} properties */
const object = (properties) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** @type {Action} */
const setField = {
  name: "set_field",
  description: "Fill one field of the new integration form. Numbers are clamped and addresses normalised.",
  inputSchema: object({ field: { type: "string", enum: Object.keys(LABELS) }, value: { type: ["string", "number"] } }),
  policy: "confirm",
  confirmScope: "turn",
  confirmPrompt: "Fill in the new integration form?",
  confirmLabel: "Fill the form",
  label: (/** @type {FieldArgs} */ { field, value }) =>
    `Set ${LABELS[field].toLowerCase()} to ${store.normalise(field, value)}`,
  preview: (/** @type {FieldArgs} */ { field, value }) => [
    { label: LABELS[field], before: store.state.draft[field], after: store.normalise(field, value) },
  ],
  async run(/** @type {FieldArgs} */ { field, value }, ctx) {
    const input = `#draft [name=${field}]`;
    await ctx.feedback.click(input);
    ctx.feedback.highlight(input);
    ctx.signal.throwIfAborted();
    const before = store.state.draft[field];
    store.setField(field, value);
    const after = store.state.draft[field];
    ctx.onUndo(() => store.setField(field, before), { isCurrent: () => store.state.draft[field] === after });
    return { field, value: after };
  },
};

/** @type {Action} */
const saveIntegration = {
  name: "save_integration",
  description: "Save the form as a new integration.",
  label: "Save the integration",
  async run(_, ctx) {
    await ctx.feedback.click("#save");
    ctx.signal.throwIfAborted();
    const saved = store.save();
    ctx.feedback.highlight(`#row-${saved.id}`);
    ctx.onUndo(() => [store.remove(saved.id), store.setDraft(saved)], { isCurrent: store.isDraftBlank });
    return saved;
  },
};

/** @type {Action} */
const testAll = {
  name: "test_endpoints",
  description: "Test every integration's endpoint. Takes two seconds for each.",
  label: "Test the endpoints",
  timeoutMs: 120_000,
  async run(_, ctx) {
    await ctx.feedback.click("#test");
    ctx.signal.throwIfAborted();
    ctx.feedback.highlight("#rows");
    await testEndpoints(ctx.signal);
    return store.state.integrations.map(({ name, health }) => ({ name, health }));
  },
};

/** @type {Action} */
const filterDeliveries = {
  name: "filter_deliveries",
  description: "Show only the deliveries with this status.",
  inputSchema: object({ status: { type: "string", enum: ["all", "delivered", "failed"] } }),
  label: ({ status }) => `Show ${status} deliveries`,
  async run({ status }, ctx) {
    await ctx.feedback.click("#filter");
    ctx.feedback.highlight("#filter");
    $("#filter").value = status;
    draw();
    return shownDeliveries();
  },
};

/** @type {Action} */
const openView = {
  name: "open_view",
  description: "Go to another view of the console. Each view has its own actions.",
  inputSchema: object({ view: { type: "string", enum: ["integrations", "deliveries"] } }),
  label: ({ view }) => `Open ${view}`,
  async run({ view }, ctx) {
    await ctx.feedback.click(`nav [href="#${view}"]`);
    location.hash = view;
    mount();
    return { view: currentView() };
  },
};

const VIEWS = {
  integrations: {
    actions: [setField, saveIntegration, testAll],
    page: { title: "Integrations", revision: () => store.state.draft },
  },
  deliveries: { actions: [filterDeliveries], page: { title: "Deliveries" } },
};

try {
  const api = await pagehand.load({
    onProgress: ({ loaded, total }) =>
      ($("#loading").textContent = `Starting… ${Math.round((100 * loaded) / (total || 1))}%`),
  });
  const runtime = api.getSharedActionRuntime();
  runtime.register([openView]);
  let unregister = () => {};
  const follow = () => {
    unregister();
    unregister = runtime.register(VIEWS[currentView()].actions, VIEWS[currentView()].page);
  };
  addEventListener("viewchange", follow);
  follow();
  await api.mountInspector(runtime, "#inspector");
  await api.runPython(`${await (await fetch("assistant.py")).text()}\nawait start()`);
  $("#loading").remove();
} catch (error) {
  $("#loading").textContent = `The assistant could not start. ${/** @type {Error} */ (error).message}`;
}
