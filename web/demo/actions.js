// The console's JavaScript actions. actions.py creates the shared runtime and adds the Python ones.

import { $, currentView, draw, mount, shownDeliveries, testEndpoints } from "./console.js";
import { fillForm, readForm, saveForm } from "./form.js";
import * as store from "./store.js";

/**
 * @typedef {import("../pagehand.js").Action} Action
 * @typedef {import("../pagehand.js").ActionContext} Context
 * @typedef {{field: store.Field, value: string | number}} FieldArgs
 */

const LABELS = { name: "Name", url: "Endpoint", events: "Events", retries: "Retries", timeout: "Timeout" };

/** @param {Record<string, object>} properties */
const object = (properties) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** Runs `work`. If the console refuses a value, that goes to the model as something to correct. @template T @param {() => T} work */
function correctable(work) {
  try {
    return work();
  } catch (error) {
    throw error instanceof store.InvalidValue ? new api.ActionError(error.message) : error;
  }
}

/** Shows a press, and then throws if the user has stopped the call or left the view meanwhile. @param {Context} ctx @param {string} target */
async function press(ctx, target) {
  await ctx.feedback.click(target);
  ctx.signal.throwIfAborted();
  ctx.viewSignal.throwIfAborted();
}

const normalised = (/** @type {FieldArgs} */ { field, value }) => correctable(() => store.normalise(field, value));

/** @type {Action} */
const setField = {
  name: "set_field",
  description: "Fill one field of the new integration form. Numbers are clamped and addresses normalised.",
  inputSchema: object({ field: { type: "string", enum: Object.keys(LABELS) }, value: { type: ["string", "number"] } }),
  policy: "confirm",
  confirmScope: "turn",
  confirmPrompt: "Fill in the new integration form?",
  confirmLabel: "Fill the form",
  label: (/** @type {FieldArgs} */ args) => `Set ${LABELS[args.field].toLowerCase()} to ${normalised(args)}`,
  preview: (/** @type {FieldArgs} */ args) => [
    { label: LABELS[args.field], before: readForm()[args.field], after: String(normalised(args)) },
  ],
  async run(/** @type {FieldArgs} */ args, ctx) {
    const [field, value, input] = [args.field, normalised(args), `#draft [name=${args.field}]`];
    const before = readForm()[field];
    await press(ctx, input);
    if (readForm()[field] !== before)
      throw new api.ActionError("The user is typing in that field", { reason: "stale" });
    ctx.feedback.highlight(input);
    fillForm({ [field]: String(value) });
    ctx.onUndo(() => fillForm({ [field]: before }), { isCurrent: () => readForm()[field] === String(value) });
    return { field, value };
  },
};

/** @type {Action} */
const saveIntegration = {
  name: "save_integration",
  description: "Save the form as a new integration.",
  label: "Save the integration",
  async run(_, ctx) {
    await press(ctx, "#save");
    const draft = readForm();
    const saved = correctable(saveForm);
    ctx.feedback.highlight(`#row-${saved.id}`);
    const isBlank = () => JSON.stringify(readForm()) === JSON.stringify(store.BLANK);
    ctx.onUndo(() => [store.remove(saved.id), fillForm(draft)], { isCurrent: isBlank });
    return saved;
  },
};

/** @typedef {{integrations: Partial<store.Draft>[]}} ImportArgs */

/** @type {Action} */
const importIntegrations = {
  name: "import_integrations",
  description:
    "Add several integrations at once, such as the rows of a file. Ask which events they get if it does not say.",
  inputSchema: object({
    integrations: {
      type: "array",
      minItems: 1,
      maxItems: 50,
      items: object({ name: { type: "string" }, url: { type: "string" }, events: { enum: store.EVENTS } }),
    },
  }),
  policy: "confirm",
  confirmPrompt: "Add these integrations?",
  confirmLabel: "Add them",
  label: (/** @type {ImportArgs} */ { integrations: { length } }) =>
    `Add ${length} integration${length > 1 ? "s" : ""}`,
  preview: (/** @type {ImportArgs} */ { integrations }) =>
    correctable(() => integrations.map(store.checked)).map(({ name, url, events }) => ({
      label: name,
      after: `${events} events to ${url}`,
    })),
  async run(/** @type {ImportArgs} */ { integrations }, ctx) {
    await press(ctx, "#rows");
    const added = store.add(integrations);
    ctx.feedback.highlight("#rows");
    ctx.onUndo(() => store.remove(...added.map(({ id }) => id)));
    return added;
  },
};

/** @type {Action} */
const testAll = {
  name: "test_endpoints",
  description: "Test every integration's endpoint. Takes two seconds for each.",
  label: "Test the endpoints",
  timeoutMs: 120_000,
  async run(_, ctx) {
    await press(ctx, "#test");
    ctx.feedback.highlight("#rows");
    await testEndpoints(ctx.signal, (name, fraction) => ctx.progress(`Testing ${name}`, fraction));
    return store.integrations().map(({ name, health }) => ({ name, health }));
  },
};

/** @type {Action} */
const filterDeliveries = {
  name: "filter_deliveries",
  description: "Show only the deliveries with this status.",
  inputSchema: object({ status: { type: "string", enum: ["all", "delivered", "failed"] } }),
  label: ({ status }) => `Show ${status} deliveries`,
  async run({ status }, ctx) {
    await press(ctx, "#filter");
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
    await press(ctx, `nav [href="#${view}"]`);
    location.hash = view;
    mount();
    return { view: currentView() };
  },
};

const FORM_PAGE = { title: "Integrations", revision: readForm };
const offerSetField = () => runtime.register([setField], FORM_PAGE);

/** Each view's registrations. Disposing one also withdraws the offer to undo its steps. */
const VIEWS = {
  integrations: () => [
    offerSetField(),
    runtime.register([saveIntegration], FORM_PAGE),
    runtime.register([importIntegrations, testAll], () => ({ detail: `The form holds ${JSON.stringify(readForm())}` })),
  ],
  deliveries: () => [runtime.register([filterDeliveries], { title: "Deliveries" })],
};

/** @type {import("../pagehand.js").Pagehand} */
let api;
/** @type {import("../pagehand.js").ActionRuntime} */
let runtime;
/** @type {(() => void)[]} */
let disposers = [];

function followView() {
  for (const dispose of disposers) dispose();
  disposers = VIEWS[currentView()]();
}

/** The fields that the assistant filled have become the user's own record, so there is nothing left to undo in them. */
function forgetFilledFields() {
  disposers[0]();
  disposers[0] = offerSetField();
}

try {
  api = await pagehand.load({
    onProgress: ({ loaded, total }) =>
      ($("#loading").textContent = `Starting… ${Math.round((100 * loaded) / (total || 1))}%`),
  });
  runtime = api.getSharedActionRuntime();
  runtime.register([openView]);
  addEventListener("viewchange", followView);
  addEventListener("formsaved", forgetFilledFields);
  followView();
  await api.mountInspector(runtime, "#inspector");
  await api.runPython(await (await fetch("assistant.py")).text());
} catch (error) {
  $("#loading").textContent = `The assistant could not start. ${/** @type {Error} */ (error).message}`;
}
