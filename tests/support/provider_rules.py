"""What hosted providers refuse. Each rule names its source, and has a way to break it, so that it is tested too.

Paths are in openai 3.76.1, anthropic 2.25.0 and pydantic-ai 2.82.0. None of this was run against a hosted API.
"""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from jsonschema import Draft202012Validator


@dataclass(frozen=True)
class Rule:
    """`is_broken` reads a request's body, and `spoil` changes a good body, of a long conversation, to break it."""

    source: str
    message: str
    is_broken: Callable[[dict], object]
    spoil: Callable[[dict], object]
    status: int = 400


def no_field(field, source, message, status=400):
    return Rule(source, message, lambda body: field in body, lambda body: body.update({field: 1}), status)


def functions(body):
    return [tool.get("function", tool) for tool in body.get("tools", ())]


def schemas(body):
    return [function.get("parameters") or function["input_schema"] for function in functions(body)]


def property_names(pattern, source, message):
    return Rule(
        source,
        message,
        lambda body: any(not re.fullmatch(pattern, name) for each in schemas(body) for name in each["properties"]),
        lambda body: schemas(body)[0]["properties"].update({"tags[]": {}}),
    )


VALID_SCHEMAS = Rule(
    "openai types/shared_params/function_definition.py and anthropic types/tool_param.py: a JSON Schema",
    "Invalid schema for function",
    lambda body: not all(map(Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid, schemas(body))),
    lambda body: schemas(body)[0].update(exclusiveMinimum=True),
)
AT_MOST_128_TOOLS = Rule(
    "The Chat Completions references of OpenAI and Groq, under `tools`",
    "Invalid 'tools': array too long. Expected an array with maximum length 128",
    lambda body: len(body.get("tools", ())) > 128,
    lambda body: body.update(tools=body["tools"][:1] * 129),
)


# Chat Completions


def replies_with_calls(body):
    return [message for message in body["messages"] if message.get("tool_calls")]


def roles(body):
    return [message["role"] for message in body["messages"]]


def call_ids(body):
    return [call["id"] for reply in replies_with_calls(body) for call in reply["tool_calls"]]


def chat_call_is_unanswered(body):
    awaited = []
    for message in body["messages"]:
        if message["role"] == "tool" and awaited[:1] == [message["tool_call_id"]]:
            awaited.pop(0)
        elif message["role"] == "tool" or awaited:
            return True
        awaited += [call["id"] for call in message.get("tool_calls", ())]
    return bool(awaited)


def unsigned_in_this_turn(body):
    this_turn = body["messages"][len(roles(body)) - roles(body)[::-1].index("user") :]
    return any("extra_content" not in reply["tool_calls"][0] for reply in this_turn if reply.get("tool_calls"))


def rename_first_call(body):
    body["messages"] = json.loads(json.dumps(body["messages"]).replace(f'"{call_ids(body)[0]}"', '"call_0"'))


CHAT = [
    VALID_SCHEMAS,
    Rule(
        "openai types/chat/chat_completion_tool_message_param.py",
        "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'",
        chat_call_is_unanswered,
        lambda body: body["messages"].pop(roles(body).index("tool")),
    ),
]
AZURE = [
    *CHAT,
    AT_MOST_128_TOOLS,
    no_field(
        "max_tokens",
        "openai types/chat/completion_create_params.py: not compatible with reasoning models",
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    ),
    Rule(
        "pydantic_ai/profiles/openai.py: the GPT-5.4 family and later",
        "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions.",
        lambda body: "tools" in body and body.get("reasoning_effort") != "none",
        lambda body: body.update(reasoning_effort="high"),
    ),
]
GEMINI = [
    *CHAT,
    property_names(
        r"[A-Za-z_]\w{0,63}", "google-genai 3.12.0, FunctionDeclaration.parameters", "Invalid parameter name"
    ),
    Rule(
        "pydantic_ai/models/google.py, at skip_thought_signature_validator",
        "Function call is missing a thought_signature in functionCall parts.",
        unsigned_in_this_turn,
        lambda body: replies_with_calls(body)[-1]["tool_calls"][0].pop("extra_content"),
    ),
]
GROQ = [
    *CHAT,
    AT_MOST_128_TOOLS,
    Rule(
        "github.com/janhq/jan/issues/8136",
        "for 'role:assistant' the following must be satisfied[(property 'reasoning_content' is unsupported)]",
        lambda body: any("reasoning_content" in message for message in body["messages"]),
        lambda body: replies_with_calls(body)[0].update(reasoning_content="Hm"),
    ),
]
MISTRAL = [
    *CHAT,
    no_field("stream_options", "github.com/dnakov/anon-kode/issues/53", "extra_forbidden: body.stream_options", 422),
    no_field(
        "max_completion_tokens",
        "github.com/editor-code-assistant/eca/issues/231",
        "extra_forbidden: body.max_completion_tokens",
        422,
    ),
    Rule(
        "pydantic_ai/models/mistral.py, _separate_tool_and_user_messages",
        "Unexpected role 'user' after role 'tool'",
        lambda body: ("tool", "user") in pairwise(roles(body)),
        lambda body: body["messages"].append({"role": "user", "content": "Hi"}),
    ),
    Rule(
        "github.com/mistralai/mistral-vibe/issues/1075",
        "Tool call id must be a-z, A-Z, 0-9, with a length of 9.",
        lambda body: not all(re.fullmatch("[A-Za-z0-9]{9}", each) for each in call_ids(body)),
        rename_first_call,
    ),
]


# Responses


def items(body, kind):
    return [item for item in body["input"] if item.get("type") == kind]


def reasoning_lost_its_item(body):
    """The stand-in gives the items of one reply the same number, as in rs_7 and fc_7_0."""
    pairs = pairwise([*body["input"], {}])
    ids = [(item["id"], following.get("id", "_")) for item, following in pairs if item.get("type") == "reasoning"]
    return any(own.split("_")[1] != following.split("_")[1] for own, following in ids)


RESPONSES = [
    VALID_SCHEMAS,
    no_field("max_tokens", "openai types/responses/response_create_params.py", "Unknown parameter: 'max_tokens'."),
    Rule(
        "openai types/responses/function_tool_param.py",
        "Missing required parameter: 'tools[0].name'.",
        lambda body: any(not {"name", "parameters", "strict"} <= tool.keys() for tool in body.get("tools", ())),
        lambda body: body["tools"][0].pop("name"),
    ),
    Rule(
        "openai types/responses/response_input_item_param.py, FunctionCallOutput",
        "No tool output found for function call.",
        lambda body: (
            [call["call_id"] for call in items(body, "function_call")]
            != [output["call_id"] for output in items(body, "function_call_output")]
        ),
        lambda body: body["input"].remove(items(body, "function_call_output")[0]),
    ),
    Rule(
        "pydantic_ai/models/openai/_settings.py, openai_send_reasoning_ids",
        "Item of type 'reasoning' was provided without its required following item.",
        reasoning_lost_its_item,
        lambda body: body["input"].append(items(body, "reasoning")[0]),
    ),
    Rule(
        "openai types/responses/response_reasoning_item.py: only the item of output_item.done is whole",
        "invalid_encrypted_content: The encrypted content could not be verified.",
        lambda body: any(item.get("encrypted_content") != f"sealed {item['id']}" for item in items(body, "reasoning")),
        lambda body: items(body, "reasoning")[0].update(encrypted_content="se"),
    ),
]


# Anthropic Messages


def signature_after(body, count):
    """What the stand-in signs a thinking block with, when `count` messages came before it."""
    system = [block["text"] for block in body.get("system", ())]
    prefix = json.dumps([system, body.get("tools"), body["messages"][:count]], sort_keys=True)
    prefix = prefix.replace('"cache_control": {"type": "ephemeral"}, ', "")  # A cache mark is no part of the prompt.
    return hashlib.sha256(prefix.encode()).hexdigest()


def blocks(message, kind):
    return [] if isinstance(message["content"], str) else [part for part in message["content"] if part["type"] == kind]


def thinking_is_stale(body):
    if body.get("thinking", {}).get("block_binding") == {"prefix_mismatch_behavior": "drop_block"}:
        return False
    signed = [(index, block) for index, each in enumerate(body["messages"]) for block in blocks(each, "thinking")]
    return any(block["signature"] != signature_after(body, index) for index, block in signed)


def tool_use_is_unanswered(body):
    return any(
        [call["id"] for call in blocks(reply, "tool_use")]
        != [each["tool_use_id"] for each in blocks(answer, "tool_result")]
        for reply, answer in pairwise([*body["messages"], {"content": ""}])
    )


CLAUDE = [
    VALID_SCHEMAS,
    property_names(
        r"[a-zA-Z0-9_.-]{1,64}",
        "github.com/beautyfree/appstore-connect-mcp/issues/2",
        "input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'",
    ),
    Rule(
        "anthropic types/tool_result_block_param.py",
        "tool_use ids were found without tool_result blocks immediately after",
        tool_use_is_unanswered,
        lambda body: body["messages"].pop(),
    ),
    Rule(
        "anthropic types/beta/beta_thinking_block_binding_param.py; pydantic_ai/models/anthropic/_thinking_binding.py",
        "The block is bound to a different conversation.",
        thinking_is_stale,
        lambda body: body["system"].append({"type": "text", "text": "On another page"}),
    ),
]
