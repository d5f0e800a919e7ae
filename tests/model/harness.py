"""Short ways to make a request, and an HTTP seam that replays bytes split exactly as a test wants."""

import json
from contextlib import asynccontextmanager

from pagehand.model import HttpResponse, UserMessage, create_root_budget, run_model_request, run_tool_turn
from pagehand.model.anthropic import anthropic_transport
from pagehand.model.chat_completions import FlowAiConfig, chat_completions_transport
from pagehand.model.responses import responses_transport

KEY = "sk-test-0123456789abcdef"


def new_budget(max_requests=5, max_output_tokens=1000):
    return create_root_budget(max_requests=max_requests, max_output_tokens=max_output_tokens)


def _terms(transport):
    limits = {"max_output_tokens": 100, "route_ceiling": 500, "budget": new_budget(), "timeout_ms": 20_000}
    return {"model": "asked-1", "route": "test", "transport": transport, **limits}


async def ask(transport, **options):
    return await run_model_request(**{**_terms(transport), "messages": ["Hello"], **options})


async def take_turn(transport, **options):
    prompt = {"system": "Be brief.", "messages": [UserMessage("Hello")], "tools": []}
    return await run_tool_turn(**{**_terms(transport), **prompt, **options})


def chat(http, base_url="http://127.0.0.1/v1", api_key=KEY, structured_output=False, **options):
    config = FlowAiConfig(model="unused", base_url=base_url, api_key=api_key, structured_output=structured_output)
    return chat_completions_transport(config, http=http, **options)


def anthropic(http, base_url="http://127.0.0.1/v1", api_key=KEY, **options):
    return anthropic_transport(http=http, base_url=base_url, api_key=api_key, **options)


def responses(http, base_url="http://127.0.0.1/v1", api_key=KEY, **options):
    return responses_transport(http=http, base_url=base_url, api_key=api_key, **options)


def calls_of(outcome):
    return [(call.name, call.input) for call in outcome.turn.tool_calls]


async def stream_of(chunks):
    for chunk in chunks:
        yield chunk


class Replay:
    def __init__(self, chunks):
        self.chunks = chunks
        self.sent = []

    @asynccontextmanager
    async def stream(self, method, url, *, headers=None, body=None, signal=None):
        self.url, self.headers = url, headers
        self.sent.append(json.loads(body.encode()))
        yield HttpResponse(200, {"content-type": "text/event-stream"}, stream_of(self.chunks))
