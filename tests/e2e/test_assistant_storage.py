"""The loop under Pyodide, on IndexedDB, with real tabs and real reloads."""

import pytest

from tests.support.kept_tab import KeptTab
from tests.support.site import Tab

SETUP = """
import asyncio, js, time
from pagehand.actions import ActionRuntime
from pagehand.assistant import *
from pagehand.browser._ffi import bridge
from pagehand.browser._adapters.indexeddb import IndexedDbDatabase
from pagehand.testing.scripted_model import ScriptedModel

database = IndexedDbDatabase()
context = AssistantContext(
    app_key="app", system_prompt_fragment="Be brief.", current_page="/", user_permissions=[],
    identity={"userId": "user-1"}, tool_transport={"kind": "in-process"},
)
requests, chats = [], []

def run(args, ctx):
    js.localStorage.setItem(f"{ctx.call_id} {js.Math.random()}", args["name"])

class Model:
    async def complete(self, request):
        requests.append([message.to_json() for message in request.messages])
        first, *names = request.messages[-1].content.split()
        calls = [ToolCall("", name, {"name": name}) for name in names]
        return Completion(None, calls) if first == "Call" else Completion("Done")

def backend(storage=database.conversations, approvals=database.approvals, **limits):
    tools = [Tool("free", approval_required=False, run=run), Tool("gated", run=run)]
    return LocalBackend(context=context, model=Model(), storage=storage, approvals=approvals, tools=tools, **limits)

async def open_chat(conversation_id="c1", **options):
    runtime = ActionRuntime()
    runtime.register([{"name": "page", "policy": "confirm", "run": run}])
    chat = AssistantController(backend=backend(**options), runtime=runtime)
    chats.append(chat)
    await chat.open(conversation_id)
    await chat.wait()
    return chat

async def say(chat, text):
    await chat.send(text)
    await chat.wait()
    return chat.state.to_json()

async def approve_all(chat):
    while chat.state.questions:
        await chat.decide(chat.state.questions[0].id, "approve")
        await chat.wait()

async def at(moment, work):
    await asyncio.sleep(max(0, moment - time.time()))
    return await work()
"""


def prepared(tab):
    tab.py(SETUP)
    return tab


def forget_everything(tab):
    tab.py("for chat in chats: chat.dispose()")
    tab.js("await new Promise((done) => indexedDB.deleteDatabase('pagehand').onsuccess = done)")


@pytest.fixture(scope="module")
def _kept(browser, shared_site):
    with KeptTab(browser, lambda tab: tab.open(shared_site.page()), forget_everything, for_python=True) as kept:
        yield kept


@pytest.fixture
def tab(request, _kept):
    with _kept.lent(request) as tab:
        yield tab


@pytest.fixture
def tabs(tab):
    other = Tab(tab.page.context.new_page()).open(tab.page.url)
    yield [prepared(tab), prepared(other)]
    assert other.problems == []


def runs(tab):
    """The call id and name of each run, in any tab, before and after reloads."""
    return [(key.split()[0], name) for key, name in tab.js("return Object.entries(localStorage)")]


def race(tabs, work):
    moment = tabs[0].py("time.time() + 0.3")
    for tab in tabs:
        tab.py(f"racing = asyncio.ensure_future(at({moment}, {work}))")
    return [tab.py("await racing") for tab in tabs]


def test_indexeddb_keeps_the_contract_and_frees_its_callbacks(tab):
    leaked = prepared(tab).py("""
        from pagehand.testing import check_approvals, check_attachments, check_storage
        before = bridge.live_handles()
        await check_storage(database.conversations)
        await check_approvals(database.approvals)
        await check_attachments(database.attachments)
        database.close()
        bridge.live_handles() - before
    """)
    assert leaked == 0


def test_fifty_decisions_in_two_tabs_run_the_tool_once(tabs):
    [question] = tabs[0].py("await say(await open_chat(), 'Call gated')")["questions"]
    for tab in tabs:
        tab.py(f"""
            async def decide():
                decision = ResumeApproval("{question["id"]}", "approve")
                request = TurnRequest(conversation_id="c1", resume_approval=decision)
                turns = [backend().turn(request, lambda event: None) for _ in range(25)]
                return [error and error.code for error in await asyncio.gather(*turns, return_exceptions=True)]
        """)
    first, second = race(tabs, "decide")
    assert (first + second).count(None) == 1
    assert set(first + second) <= {None, "ASSISTANT_APPROVAL_INVALID", "ASSISTANT_CONFLICT"}
    assert runs(tabs[0]) == runs(tabs[1]) == [(question["callId"], "gated")]


def test_two_tabs_offered_one_page_action_run_it_once(tabs):
    [question] = tabs[0].py("chat = await open_chat(); await say(chat, 'Call page')")["questions"]
    assert tabs[1].py("chat = await open_chat(); chat.state.to_json()")["questions"] == [question]
    race(tabs, "lambda: approve_all(chat)")
    for tab in tabs:
        state = tab.py("chat.state.to_json()")
        assert ([step["status"] for step in state["steps"]], state["messages"][-1]["content"]) == (["ok"], "Done")
        assert runs(tab) == [(question["callId"], "page")]


def test_a_reload_at_any_checkpoint_loses_nothing_and_repeats_nothing(tab):
    # Each conversation plays the same turn, and freezes after one more write than the last. Then the page reloads.
    shown = prepared(tab).py("""
        class Freezing:
            def __init__(self, adapter, turn):
                self.adapter, self.turn = adapter, turn

            def __getattr__(self, name):
                async def method(*arguments, **keywords):
                    if self.turn["writes"] > 0:
                        result = await getattr(self.adapter, name)(*arguments, **keywords)
                        self.turn["writes"] -= name in ("save", "create", "consume")
                    if self.turn["writes"] <= 0:
                        self.turn["over"].set()
                        await asyncio.Event().wait()
                    return result
                return method

        async def play(chat, turn):
            await say(chat, "Call free gated page")
            await approve_all(chat)
            turn["over"].set()

        shown, players = {}, []
        while not players or turn["writes"] <= 0:
            turn = {"writes": len(players) + 1, "over": asyncio.Event()}
            storage, approvals = Freezing(database.conversations, turn), Freezing(database.approvals, turn)
            chat = await open_chat(f"c{turn['writes']}", lease_ms=1000, storage=storage, approvals=approvals)
            players.append(asyncio.ensure_future(play(chat, turn)))
            await turn["over"].wait()
            shown[chat.state.conversation_id] = chat.state.to_json()["messages"]
        shown
    """)
    tab.page.reload()
    recovered = prepared(tab.load()).py(f"""
        async def recover(conversation_id):
            chat = await open_chat(conversation_id)
            asked = [question.kind for question in chat.state.questions]
            await approve_all(chat)
            return await say(chat, "Thanks") | {{"asked": asked}}

        await asyncio.gather(*map(recover, {list(shown)}))
    """)
    ran, outcomes = [call_id for call_id, _ in runs(tab)], set()
    for state, before in zip(recovered, shown.values(), strict=True):
        assert state["messages"][: len(before)] == before
        assert (state["messages"][-1]["content"], state["error"]) == ("Done", None)
        outcomes |= {(step["status"], ran.count(step["id"])) for step in state["steps"]}
    assert outcomes == {("ok", 1), ("not_run", 0), ("unknown", 0)}
    assert {kind for state in recovered for kind in state["asked"]} == {"approval", "confirmation"}
    for messages in tab.py("requests"):
        calls = [call["id"] for message in messages for call in message.get("toolCalls", ())]
        assert [message.get("toolCallId") for message in messages[2 : 2 + len(calls)]] == calls


def test_a_full_store_is_named_before_any_tool_runs(open_tab, site, context):
    tab = prepared(open_tab())
    context.new_cdp_session(tab.page).send("Storage.overrideQuotaForOrigin", {"origin": site.url, "quotaSize": 20_000})
    state = tab.py("import os; await say(await open_chat(), 'Call free ' + os.urandom(45_000).hex())")
    assert (state["error"]["message"], state["messages"], runs(tab)) == ("The conversation store is full.", [], [])


@pytest.mark.parametrize(
    ("request_", "code"), [("open('pagehand', 2)", "ASSISTANT_NEWER_FORMAT"), ("deleteDatabase('pagehand')", None)]
)
def test_the_database_is_let_go_when_another_tab_upgrades_or_deletes_it(tab, request_, code):
    prepared(tab).py("chat = await open_chat(); await say(chat, 'Hello')")
    tab.js(f"(await new Promise((done) => indexedDB.{request_}.onsuccess = done)).target.result?.close()")
    state = tab.py("await say(chat, 'Again')")
    assert (state["error"] and state["error"]["code"]) == code


def test_deep_or_odd_json_from_a_model_or_the_store_leaves_the_interpreter_alive(tab):
    state = prepared(tab).py("""
        model = ScriptedModel(ToolCall("", "free", "[" * 8000), "NUL \\x00 and half \\ud83d")
        chat = AssistantController(conversation_id="c1", backend=LocalBackend(
            context=context, model=model, storage=database.conversations,
            tools=[Tool("free", approval_required=False, run=run)],
        ))
        chats.append(chat)
        await say(chat, "Go")
        (await open_chat(storage=IndexedDbDatabase().conversations)).state.to_json()
    """)
    assert (state["steps"][0]["reason"], state["messages"][-1]["content"]) == (
        "invalid_args",
        "NUL \x00 and half \ufffd",
    )
    tab.js("""
        const opened = await new Promise((done) => indexedDB.open("pagehand").onsuccess = done);
        const writing = opened.target.result.transaction("messages", "readwrite");
        writing.objectStore("messages").openCursor().onsuccess = (e) => e.target.result.update("[".repeat(8000));
        await new Promise((done) => writing.oncomplete = done);
        opened.target.result.close();
    """)
    error = tab.py("(await open_chat(storage=IndexedDbDatabase().conversations)).state.error.message")
    assert "damaged" in error
