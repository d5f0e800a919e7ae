// The in-page half of calls.py. Each side gives microseconds per repetition.

export const inputSchema = {
  type: "object",
  properties: { field: { type: "string", enum: ["name", "url"] }, value: { type: "string", maxLength: 200 } },
  required: ["field", "value"],
  additionalProperties: false,
};
const args = { field: "name", value: "Billing" };
const run = ({ field, value }) => ({ field, value });

async function timed(count, work) {
  const began = performance.now();
  for (let n = 0; n < count; n++) await work();
  return ((performance.now() - began) * 1000) / count;
}

const fillers = (count) =>
  Array.from({ length: count }, (_, n) => ({
    name: `filler_${n}`,
    description: "Fill one field of the form.",
    inputSchema: { ...inputSchema, title: `Filler ${n}` },
    run,
  }));

export async function prepare(api, validate) {
  let [calls, audited] = [0, 0];
  const caller = (registered, action = run) => {
    const runtime = api.createActionRuntime({ onAudit: () => audited++ });
    runtime.register([{ name: "act", inputSchema, run: action }, ...fillers(registered - 1)]);
    return async () => {
      const response = await runtime.execute({ callId: `call_${calls++}`, name: "act", args });
      if (response.result?.value !== args.value || audited !== calls) throw new Error(JSON.stringify(response));
    };
  };
  const [few, many, promised] = [caller(10), caller(1000), caller(10, async (given) => run(given))];

  await document.modelContext.registerTool({
    name: "act",
    description: "Fill",
    inputSchema,
    execute: async (given) => run(given),
  });
  const [tool] = await document.modelContext.getTools();
  const remounted = api.createActionRuntime();
  remounted.register(fillers(100))();

  return {
    sync: (count = 2000) => timed(count, few),
    async: () => timed(2000, promised),
    many: () => timed(2000, many),
    webmcp: () => timed(2000, () => document.modelContext.executeTool(tool, args)),
    ajv: () => timed(200_000, () => validate(args) && run(args)),
    remount: () => timed(20, () => remounted.register(fillers(100))()),
  };
}
