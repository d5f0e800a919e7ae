// Only compiled: the makers' own types must take what pagehand's give.
import type Anthropic from "@anthropic-ai/sdk";
import type OpenAI from "openai";
import { load } from "pagehand";

const { createActionRuntime, toProviderResult, toProviderTools } = await load({ baseUrl: "/pagehand/" });
const runtime = createActionRuntime();
const [manifest, response] = [runtime.manifest(), await runtime.execute({ name: "act" })];

toProviderTools("openai-chat", manifest) satisfies OpenAI.ChatCompletionTool[];
toProviderResult("openai-chat", "id", response) satisfies OpenAI.ChatCompletionMessageParam;
toProviderTools("openai-responses", manifest) satisfies OpenAI.Responses.Tool[];
toProviderResult("openai-responses", "id", response) satisfies OpenAI.Responses.ResponseInputItem;
toProviderTools("anthropic", manifest) satisfies Anthropic.Tool[];
toProviderResult("anthropic", "id", response) satisfies Anthropic.ToolResultBlockParam;

// @ts-expect-error One provider's shape is not another's.
toProviderTools("openai-chat", manifest) satisfies Anthropic.Tool[];
