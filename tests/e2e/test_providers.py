"""Every API from the page's `model` option and from `pagehand serve`."""

import httpx
import pytest

from tests.e2e.test_commands import with_model
from tests.support import stand_ins
from tests.support.provider_server import chat_reply

TURN = """
const { createAssistant, createActionRuntime } = await import("/pagehand/pagehand.mjs");
const runtime = createActionRuntime(), ran = [];
runtime.register([{
  name: "tag", description: "Tag the note.", policy: "auto", run: (args) => ran.push(args),
  inputSchema: { type: "object", properties: { "tags[]": { type: "string" } } },
}]);
const context = {
  appKey: "notes", identity: { userId: crypto.randomUUID() }, systemPromptFragment: "Be brief.", currentPage: "/",
  userPermissions: [], toolTransport: { kind: "in-process" },
};
const chat = await createAssistant({ runtime, context, ...arg });
await chat.send("Tag it");
await chat.wait();
const { messages, error } = chat.getState();
chat.dispose();
return { ran: ran.length, said: messages.at(-1).content, error: error?.message ?? null };
"""


def test_the_pages_model_reaches_every_api_and_takes_the_options_of_python(open_tab, provider):
    tab = open_tab("")
    for kind in (stand_ins.OpenAi, stand_ins.Claude, stand_ins.Groq):
        with kind() as stand_in:
            stand_in.script([("tag", {})], "Tagged.")
            model = {"baseUrl": stand_in.base_url, "model": "m1", "api": stand_in.api, "effort": "low"}
            outcome = tab.js(TURN, {"model": model, "headers": {"Authorization": f"Bearer {stand_ins.KEY}"}})
        assert (outcome, stand_in.refusals) == ({"ran": 1, "said": "Tagged.", "error": None}, [])

    provider.queue(chat_reply(calls=[("tag", {})]))
    switches = {"streamUsage": False, "replayReasoning": False, "maxIterations": 1, "maxOutputTokens": 99}
    outcome = tab.js(TURN, {"model": {"baseUrl": provider.base_url, "model": "m1", **switches}})
    assert "1 rounds" in outcome["error"]
    assert ("stream_options" in provider.requests[0].json, provider.requests[0].json["max_tokens"]) == (False, 99)


@pytest.mark.peers
@pytest.mark.parametrize("kind", [stand_ins.Azure, stand_ins.Claude])
def test_pagehand_serve_reaches_it(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("tests.e2e.test_commands.KEY", stand_ins.KEY)
    with kind() as stand_in:
        stand_in.script("Hello")
        flags = [f"--api={stand_in.api}"] if stand_in.api else []
        with with_model("serve", *flags, "--effort=low", provider=stand_in, cwd=tmp_path) as url:
            answer = httpx.post(
                f"{url}assistant/turns", json={"conversationId": "c1", "messageId": "m1", "input": "Hi"}, timeout=60
            )
    assert '"turn_completed"' in answer.text
    assert stand_in.refusals == []
    assert b'"low"' in stand_in.accepted[0].body
