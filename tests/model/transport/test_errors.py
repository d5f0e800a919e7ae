"""Refusals as providers word them, and the cause that each is read as."""

import pytest

from pagehand.server.http import HttpxClient
from tests.model.harness import KEY, chat, take_turn
from tests.support.provider_server import Reply, error_reply, json_reply


async def refused(server, reply, base_url=None):
    server.queue(reply)
    return await take_turn(chat(HttpxClient(), base_url or server.base_url))


@pytest.mark.parametrize(
    ("status", "error", "cause"),
    [
        (400, {"code": "context_length_exceeded"}, "context-overflow"),
        (400, {"message": "prompt is too long: 210000 tokens > 200000 maximum"}, "context-overflow"),
        (
            400,
            {"message": "The input token count (9) exceeds the maximum number of tokens allowed (8)"},
            "context-overflow",
        ),
        (400, {"type": "invalid_request_prompt_too_long", "code": "3059"}, "context-overflow"),
        (
            400,
            {"type": "exceed_context_size_error", "message": "request exceeds the available context size"},
            "context-overflow",
        ),
        (413, {"message": "Request too large for model", "code": "rate_limit_exceeded"}, "context-overflow"),
        (400, {"message": "max_tokens is too large: 25000. This model supports at most 16384"}, "output-limit"),
        (400, {"message": "max_tokens: 25000 > 8192, which is the maximum allowed"}, "output-limit"),
        (400, {"message": "`max_completion_tokens` must be less than or equal to `8192`"}, "output-limit"),
        (429, {"code": "credit_balance_exhausted"}, "quota"),
        (429, {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}, "quota"),
        (400, {"message": "Your credit balance is too low to access the API"}, "quota"),
        (429, {"message": "Please reduce the length of the messages, or wait"}, "rate-limit"),
        (403, {"message": "This model requires moderation. Your input was flagged"}, "moderation"),
        (400, {"code": "content_filter", "message": "The response was filtered"}, "moderation"),
        (403, {"message": "Country, region, or territory not supported"}, "forbidden"),
        (400, {"message": "API key not valid. Please pass a valid API key."}, "credentials"),
        (400, {"type": "invalid_model", "message": "Invalid model: x"}, "not-found"),
        (400, {"code": "invalid_encrypted_content"}, "stale-reasoning"),
        (400, {"type": "invalid_request_error", "code": "tool_use_failed"}, "malformed-call"),
        (400, {"message": "temperature must be at most 2"}, None),
    ],
)
async def test_the_cause(server, status, error, cause):
    outcome = await refused(server, json_reply({"error": error}, status))
    assert (outcome.cause, outcome.retryable) == (cause, cause in ("rate-limit", "malformed-call"))


@pytest.mark.parametrize(
    "reply",
    [
        error_reply(404, "No such thing"),
        json_reply([{"error": {"message": "No such thing"}}], 404),
        json_reply({"detail": "No such thing"}, 404),
        json_reply({"error": "Not Found", "message": "No such thing"}, 404),
        Reply([b"No such\nthing"], 404, {"Content-Type": "text/plain"}),
    ],
)
async def test_the_message_has_the_url_the_status_and_the_providers_words(server, reply):
    outcome = await refused(server, reply, f"{server.base_url}?key={KEY}")
    assert outcome.message == f"The provider at {server.base_url}/chat/completions answered HTTP 404: No such thing"


@pytest.mark.parametrize("quoted", [KEY, f"'{KEY[:9]}'", f"****{KEY[-4:]}", KEY[6:18], "sk-proj-ab...yz", "zq9***x"])
async def test_no_part_of_a_key_is_quoted(server, quoted):
    outcome = await refused(server, error_reply(401, f"The key {quoted} has expired"))
    assert outcome.message.endswith("HTTP 401: the credentials were not accepted: The key [hidden] has expired")
