"""What a program may leave out, and what it then gets. No default may let one user see another's data."""

import inspect

import pytest

from pagehand.assistant import (
    AssistantContext,
    AssistantController,
    LocalBackend,
    MemoryConversationStorage,
    TransportModel,
    assert_assistant_context,
    tool,
)
from pagehand.assistant.protocol.context import DEFAULT_SYSTEM_PROMPT
from pagehand.model import UserMessage, create_root_budget, run_model_request, run_tool_turn
from pagehand.server import create_app
from pagehand.testing import ScriptedModel, ScriptedTransport
from tests.server.support import HELLO, by_header, client_for, running

OWNER = {"appKey": "notes", "identity": {"userId": "user-1"}}


def test_a_context_needs_only_its_owner():
    context = AssistantContext(app_key="notes", identity={"userId": "user-1"})
    defaults = {"systemPromptFragment": DEFAULT_SYSTEM_PROMPT, "currentPage": "unknown", "userPermissions": []}
    assert (assert_assistant_context(OWNER), context.to_json()) == (context, OWNER | defaults)


@pytest.mark.parametrize(
    ("make", "names"), [(AssistantContext, ["app_key", "identity"]), (create_app, ["app_key", "authenticate"])]
)
def test_the_owner_has_no_default(make, names):
    parameters = inspect.signature(make).parameters
    assert [parameters[name].default for name in names] == [inspect.Parameter.empty] * 2


@pytest.mark.parametrize("key", ["systemPrompt", "system_prompt_fragment", "permissions"])
def test_a_misspelt_field_is_not_silently_replaced_by_its_default(key):
    with pytest.raises(ValueError, match=f"unknown field, '{key}'"):
        assert_assistant_context(OWNER | {key: "Never give a refund."})


async def test_a_backend_with_no_stores_asks_takes_files_and_grants_no_permission():
    ran = []
    tools = [tool(lambda: ran.append("add"), name="add"), tool(lambda: None, name="wipe", permissions=["notes:wipe"])]
    model = ScriptedModel(ScriptedModel.call("add"), "Added.")
    chat = AssistantController(backend=LocalBackend(context=OWNER, model=model, tools=tools))
    assert await chat.attach("note.txt", b"Buy oat milk")
    await chat.send("Add this")
    await chat.wait()
    assert (ran, [each.name for each in model.requests[0].tools]) == ([], ["add"])
    await chat.decide(chat.state.questions[0].id, "approve")
    await chat.wait()
    assert (ran, len(await chat.conversations())) == (["add"], 1)
    assert await LocalBackend(context=OWNER, model=model).conversations() == []


def test_approvals_are_not_kept_in_memory_beside_a_storage_that_may_outlast_it():
    with pytest.raises(ValueError, match="add needs approval"):
        LocalBackend(
            context=OWNER,
            model=ScriptedModel(),
            storage=MemoryConversationStorage(),
            tools=[tool(lambda: None, name="add")],
        )


@pytest.mark.parametrize("more", [{}, {"currentPage": "/orders"}])
async def test_the_model_is_told_of_the_current_page_only_if_one_is_named(more):
    model = TransportModel(transport := ScriptedTransport("Hello."), model="small")
    chat = AssistantController(backend=LocalBackend(context=OWNER | more, model=model))
    await chat.send("Hi")
    await chat.wait()
    assert ("currentPage" in transport.calls[0].context) == bool(more)


async def test_a_server_needs_no_prompt():
    model = ScriptedModel("Hello.")
    app = create_app(authenticate=by_header, app_key="notes", model=model, database=":memory:")
    async with running(app) as url, client_for(url) as client:
        await client.post("/turns", json=HELLO)
    assert model.requests[0].context.system_prompt_fragment == DEFAULT_SYSTEM_PROMPT


@pytest.mark.parametrize(("run", "more"), [(run_model_request, {}), (run_tool_turn, {"system": "Help.", "tools": []})])
async def test_a_model_request_needs_no_route_ceiling_or_timeout(run, more):
    transport, budget = ScriptedTransport("Hello."), create_root_budget(max_requests=1, max_output_tokens=500)
    outcome = await run(
        model="small", transport=transport, messages=[UserMessage("Hi")], max_output_tokens=70, budget=budget, **more
    )
    assert (outcome.kind, outcome.receipt.route, transport.calls[0].max_output_tokens) == ("completed", "default", 70)
