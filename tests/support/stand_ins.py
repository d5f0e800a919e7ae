"""Stand-ins for hosted providers: each answers in its provider's own way, and refuses what that provider refuses.

with Claude() as provider:
    provider.script("Hello.", [("save", {"id": 7})])
    ...  # use provider.model(), then read provider.refusals and provider.accepted
"""

from collections import deque

from pagehand.server import connect_model
from tests.support import provider_rules as rules
from tests.support.provider_server import (
    ProviderServer,
    anthropic_reply,
    chat_chunk,
    chat_reply,
    chat_usage,
    error_reply,
    responses_reply,
)

KEY = "sk-stand-in-0123456789"


class StandIn(ProviderServer):
    """A step of the script is text, a list of (name, arguments), or a ready reply. A refused request uses up none."""

    path, route, api = "/v1", "/chat/completions", None
    key_header = "authorization"

    def __init__(self):
        super().__init__()
        self.base_url, self.otherwise = self.origin + self.path, self.answer
        self.steps, self.accepted, self.refusals = deque(), [], []
        #: A request of more bytes than this overflows the context window.
        self.window = None

    def script(self, *steps):
        self.steps.extend(steps)

    def model(self, **options):
        return connect_model(self.base_url, "m1", KEY, api=self.api, **options)

    def answer(self, request):
        body = request.json
        if request.path.partition("?")[0] != self.path.partition("?")[0] + self.route:
            return self.refuse(404, "Unknown request URL")
        if request.headers.get(self.key_header, "").removeprefix("Bearer ") != KEY:
            return self.refuse(401, "Incorrect API key provided")
        if broken := next((rule for rule in self.rules if rule.is_broken(body)), None):
            return self.refuse(broken.status, broken.message)
        if self.window and len(request.body) > self.window:
            return self.refuse(400, self.overflow)
        self.accepted.append(request)
        step = self.steps.popleft()
        if isinstance(step, str | list):
            return self.write(body, *((step, []) if isinstance(step, str) else ("", step)))
        return step

    def refuse(self, status, message):
        self.refusals.append(message)
        return error_reply(status, message, type="invalid_request_error")


class OpenAi(StandIn):
    route, api, rules = "/responses", "responses", rules.RESPONSES
    overflow = "Your input exceeds the context window of this model."

    def write(self, body, text, calls):
        serial = len(self.accepted)
        return responses_reply(text, calls, usage=(11, 6000), thinking=f"sealed rs_{serial}", serial=serial)


class Azure(StandIn):
    path, key_header, rules = "/openai/deployments/m1?api-version=2026-04-01", "api-key", rules.AZURE
    overflow = "This model's maximum context length is 32768 tokens."

    def write(self, body, text, calls):
        reply = chat_reply(text, calls)
        reply.chunks.insert(0, chat_chunk(model="", prompt_filter_results=[{"prompt_index": 0}]))
        return reply


class Claude(StandIn):
    route, api, rules = "/messages", "anthropic", rules.CLAUDE
    overflow = "prompt is too long: 40000 tokens > 32768 maximum"

    def write(self, body, text, calls):
        signature = rules.signature_after(body, len(body["messages"]))
        return anthropic_reply(text, calls, usage=(11, 6000), thinking="Let me see.", signature=signature)


class Gemini(StandIn):
    path, rules = "/v1beta/openai", rules.GEMINI
    overflow = "The input token count (40000) exceeds the maximum number of tokens allowed (32768)."

    def write(self, body, text, calls):
        reply = chat_reply(text, finish="stop", usage=None)
        if calls:
            signed = chat_chunk(
                {
                    "tool_calls": [
                        {
                            "index": 0,
                            "function": {"arguments": ""},
                            "extra_content": {"google": {"thought_signature": "c2ln"}},
                        }
                    ]
                }
            )
            reply = chat_reply(text, calls, finish="stop", usage=None)
            reply.chunks.insert(2, signed)
        reply.chunks.insert(-1, chat_chunk(usage={**chat_usage(11, 7), "total_tokens": 6011}))
        return reply


class Groq(StandIn):
    path, rules = "/openai/v1", rules.GROQ
    overflow = "Please reduce the length of the messages or completion."

    def write(self, body, text, calls):
        reply = chat_reply(text, calls, usage=None)
        reply.chunks.insert(1, chat_chunk({"reasoning": "Let me see."}))
        reply.chunks.insert(-1, chat_chunk({}, x_groq={"usage": chat_usage(11, 7)}))
        return reply


class Mistral(StandIn):
    rules = rules.MISTRAL
    overflow = "Prompt contains 40000 tokens, too large for model with 32768 maximum context length"

    def write(self, body, text, calls):
        return chat_reply(text, calls, call_id="D681Pev{:02}".format)


STAND_INS = [OpenAi, Azure, Claude, Gemini, Groq, Mistral]
