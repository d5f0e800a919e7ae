import { type Action, load } from "pagehand";
import { z } from "zod";

export const api = load({ baseUrl: "/pagehand/" });

/** An action whose schema and argument types come from one zod object. Nothing is parsed, so they are its input. */
export function zodAction<Schema extends z.ZodObject>(schema: Schema, action: Action<z.input<Schema>>): Action {
  return { ...action, inputSchema: z.toJSONSchema(schema, { io: "input" }) };
}
