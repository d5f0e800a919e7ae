"""Reasoning, from the provider to the controller's state and the record."""

import pytest

from pagehand.assistant import ModelError
from tests.assistant.support import until
from tests.support.stand_ins import Claude, Groq


@pytest.mark.parametrize(("kind", "shown"), [(Claude, True), (Groq, True), (Claude, False)])
async def test_it_is_stored_with_the_reply_and_sent_to_no_client_that_did_not_ask(host, kind, shown):
    with kind() as provider:
        provider.script("Hello.")
        result = await host.turn("Hi", model=provider.model(show_reasoning=shown))
    assert result.record.messages[-1].reasoning == ("Let me see." if shown else None)
    assert "reasoning_delta" not in [event.type for event in host.events]


async def test_it_streams_to_the_state_and_that_of_a_failed_attempt_is_forgotten(host, tab):
    def fails(request):
        request.on_reasoning("A dead end")
        return ModelError("Busy.")

    async def thinks(request):
        for piece in ("Two ", "notes"):
            request.on_reasoning(piece)
        await host.release.wait()
        return "There are two."

    host.script(fails, thinks)
    await tab.chat.send("How many?")
    await until(lambda: tab.state.to_json()["reasoning"] == "Two notes")
    host.release.set()
    await tab.chat.wait()
    assert (tab.state.reasoning, tab.state.messages[-1].reasoning) == ("", "Two notes")


async def test_only_its_start_is_kept_when_it_is_very_long(host):
    result = await host.script(lambda request: [request.on_reasoning("x" * 60_000) for _ in range(3)] and "Hi").turn(
        "Go"
    )
    assert len(result.record.messages[-1].reasoning) == 100_000
