"""Which API, URL and credentials a base URL gets. Requests go to a recording client, and no socket is opened."""

import pytest

from pagehand.model.apis import create_transport
from tests.model.harness import KEY, Replay, take_turn

AZURE = "https://acme.openai.azure.com"
DEPLOYMENT, VERSION = f"{AZURE}/openai/deployments/prod", "?api-version=2026-04-01"
FOUNDRY = "https://acme.services.ai.azure.com"


async def sent_to(base_url, **options):
    http = Replay([])
    await take_turn(create_transport(base_url, http=http, **{"api_key": KEY, **options}))
    [key_header] = [name for name in http.headers if name in ("authorization", "api-key", "x-api-key")]
    [token_field] = [name for name in http.sent[0] if name.startswith("max_")]
    return http.url, key_header, token_field


@pytest.mark.parametrize(
    ("base_url", "route", "key_header", "token_field"),
    [
        ("https://api.openai.com/v1", "/responses", "authorization", "max_output_tokens"),
        ("https://eu.api.openai.com", "/v1/responses", "authorization", "max_output_tokens"),
        ("https://eu.api.openai.com/v1/chat/completions", "", "authorization", "max_completion_tokens"),
        ("https://api.openai.com.example.org/v1", "/chat/completions", "authorization", "max_tokens"),
        (AZURE, "/openai/v1/responses", "authorization", "max_output_tokens"),
        (f"{DEPLOYMENT}/chat/completions{VERSION}", "", "api-key", "max_completion_tokens"),
        (f"{AZURE}/openai/responses{VERSION}", "", "api-key", "max_output_tokens"),
        (f"{FOUNDRY}/openai/v1", "/chat/completions", "authorization", "max_completion_tokens"),
        (f"{FOUNDRY}/anthropic", "/v1/messages", "x-api-key", "max_tokens"),
        ("https://API.anthropic.com", "/v1/messages", "authorization", "max_tokens"),
        ("https://api.groq.com/openai/v1", "/chat/completions", "authorization", "max_tokens"),
        ("/llm/responses", "", "authorization", "max_output_tokens"),
    ],
)
async def test_the_url_chooses_the_api(base_url, route, key_header, token_field):
    assert await sent_to(base_url) == (base_url + route, key_header, token_field)


async def test_an_option_chooses_otherwise():
    assert (await sent_to("/llm/v1", api="anthropic"))[0] == "/llm/v1/messages"
    assert (await sent_to(DEPLOYMENT + VERSION, api="responses"))[0] == f"{AZURE}/openai/responses{VERSION}"
    assert (await sent_to("https://api.openai.com/v1", token_field="max_tokens"))[2] == "max_tokens"
    assert (await sent_to(DEPLOYMENT, api_key="eyJhbGc.eyJhdWQ.c2ln"))[1] == "authorization"


def test_a_wrong_option_is_named():
    with pytest.raises(ValueError, match="api must be one of chat-completions, responses, anthropic"):
        create_transport("/v1", http=Replay([]), api="claude")
    with pytest.raises(TypeError, match="anthropic API has no option stream_usage"):
        create_transport("/v1", http=Replay([]), api="anthropic", stream_usage=False)
