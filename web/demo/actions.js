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
/** The kind of field that a card gives each of them, when the user edits it. */
const KINDS = {
  name: { type: "string" },
  url: { type: "string" },
  events: { enum: store.EVENTS },
  retries: { type: "integer" },
  timeout: { type: "integer" },
};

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
  prepare: (/** @type {FieldArgs} */ args) => ({
    changes: [{ label: LABELS[args.field], before: readForm()[args.field], after: String(normalised(args)) }],
    fields: [{ path: ["value"], label: LABELS[args.field], schema: KINDS[args.field], required: true }],
  }),
  async run(/** @type {FieldArgs} */ args, ctx) {
    const [field, value, input] = [args.field, normalised(args), `#draft [name=${args.field}]`];
    const before = readForm()[field];
    await press(ctx, input);
    if (readForm()[field] !== before)
      throw new api.ActionError("The user is typing in that field", { reason: "stale" });
    ctx.feedback.highlight(input);
    fillForm({ [field]: String(value) });
    // A reversal is stored with the conversation, so it can still be run after a reload.
    ctx.undoWith("restore_field", { field, value: before }, { expect: String(value) });
    return { field, value, asked: args.value };
  },
};

/** @type {Action} */
const restoreField = {
  name: "restore_field",
  reversalOnly: true,
  currentState: (/** @type {FieldArgs} */ { field }) => readForm()[field],
  run: (/** @type {FieldArgs} */ { field, value }) => fillForm({ [field]: value }),
};

/** @typedef {{ids: number[], draft?: store.Draft}} TakeBackArgs */

/** Which of the records are still there, and what the form holds if the undo would write to it. @param {TakeBackArgs} args */
const stateOf = ({ ids, draft }) => ({
  ids: ids.filter((id) => store.integrations().some((each) => each.id === id)),
  form: draft ? readForm() : null,
});

/** @type {Action} */
const takeBack = {
  name: "take_back_integrations",
  reversalOnly: true,
  currentState: stateOf,
  run(/** @type {TakeBackArgs} */ { ids, draft }) {
    store.remove(...ids);
    if (draft) fillForm(draft);
  },
};

/** @param {Context} ctx @param {TakeBackArgs} args */
const undoByTakingBack = (ctx, args) => ctx.undoWith("take_back_integrations", args, { expect: stateOf(args) });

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
    undoByTakingBack(ctx, { ids: [saved.id], draft });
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
      items: object({ name: KINDS.name, url: { ...KINDS.url, title: LABELS.url }, events: KINDS.events }),
    },
  }),
  policy: "confirm",
  confirmPrompt: "Add these integrations?",
  confirmLabel: "Add them",
  label: (/** @type {ImportArgs} */ { integrations: { length } }) =>
    `Add ${length} integration${length > 1 ? "s" : ""}`,
  preview: (/** @type {ImportArgs} */ { integrations }) =>
    correctable(() => integrations.map(store.checked)).flatMap(({ name, url, events }) => [
      { record: name, label: LABELS.url, after: url },
      { record: name, label: LABELS.events, after: events },
    ]),
  async run(/** @type {ImportArgs} */ { integrations }, ctx) {
    await press(ctx, "#rows");
    const added = store.add(integrations);
    ctx.feedback.highlight("#rows");
    undoByTakingBack(ctx, { ids: added.map(({ id }) => id) });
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

/** A step can be undone on the route that recorded it. From any other, the panel links there. @param {string} view */
const routeOf = (view) => `${location.pathname}#${view}`;
const FORM_PAGE = { title: "Integrations", route: routeOf("integrations"), revision: readForm };

/** Each view's registrations. */
const VIEWS = {
  integrations: () => [
    runtime.register([setField, restoreField, saveIntegration, takeBack], FORM_PAGE),
    runtime.register([importIntegrations, testAll], () => ({ detail: `The form holds ${JSON.stringify(readForm())}` })),
  ],
  deliveries: () => [runtime.register([filterDeliveries], { title: "Deliveries", route: routeOf("deliveries") })],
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

try {
  api = await pagehand.load({
    onProgress: ({ loaded, total }) =>
      ($("#loading").textContent = `Starting… ${Math.round((100 * loaded) / (total || 1))}%`),
  });
  runtime = api.getSharedActionRuntime();
  runtime.register([openView]);
  addEventListener("viewchange", followView);
  followView();
  await api.mountInspector(runtime, "#inspector");
  await api.runPython(await (await fetch("assistant.py")).text());
} catch (error) {
  $("#loading").textContent = `The assistant could not start. ${/** @type {Error} */ (error).message}`;
}
