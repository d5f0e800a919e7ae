"""A runtime in another interpreter behaves as one at home: each scene runs against both, in a host's own Pyodide."""

import json
import textwrap

import pytest

from tests.peers.pyodide_site import serve_pyodide
from tests.support.site import PLAYWRIGHT, Tab, serving

pytestmark = pytest.mark.peers

PRELUDE = """
import asyncio, js
from pagehand import AbortController
from pagehand.actions import ActionError, ActionRuntime, Change, action
from pagehand.browser import expose_to_web_mcp, get_shared_action_runtime
from pagehand.browser._ffi import bridge
from pagehand.browser._ffi.shared_runtime import as_python_runtime

def register(page=None, **fields):
    return runtime.register([{"name": "act", "run": lambda args, ctx: args, **fields}], page)

async def call(args=None, **options):
    response = await runtime.execute(name="act", args=args, **options)
    return " ".join(filter(None, [response.status, response.reason]))

async def until(ready):
    for _ in range(5000):
        if ready():
            return
        await asyncio.sleep(0.002)
    raise TimeoutError("Never true")

def raised(work):
    try:
        work()
    except Exception as error:
        return type(error).__name__

log = []
"""


@pytest.fixture(scope="module")
def two_interpreters(browser, bundle, tmp_path_factory):
    (root := tmp_path_factory.mktemp("site")).joinpath("pagehand").mkdir()
    with serving(root) as site, browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        for path in filter(lambda path: path.is_file(), bundle.rglob("*")):
            site.file(f"pagehand/{path.relative_to(bundle)}", path.read_bytes())
        serve_pyodide(site)
        tab = Tab(context.new_page()).open(site.page('<input id="name">'))
        tab.js("""
            window.own = api;
            window.api = await pagehand.load({pyodide: await (await import("/pyodide/pyodide.mjs")).loadPyodide()});
        """)
        yield tab


@pytest.fixture(params=["ActionRuntime()", "as_python_runtime(js.own.createActionRuntime())"], ids=["local", "remote"])
def scene(request, two_interpreters):
    tab = two_interpreters
    kind = tab.py(f"{PRELUDE}\nruntime = {request.param}\ntype(runtime).__name__")
    assert kind == ("ActionRuntime" if request.param == "ActionRuntime()" else "RemoteRuntime")
    yield lambda source: tab.py(textwrap.dedent(source))
    tab.py("runtime.dispose()")
    assert tab.take_problems() == []


def test_the_registry(scene):
    declared = {"name": "act", "description": "Acts", "inputSchema": {"type": "object", "default": {"a_b": None}}}
    assert scene("""
        log.append(runtime.page_context())
        remove = register({"title": "One", "route": "/1"}, description="Acts", input_schema={"type": "object", "default": {"a_b": None}})
        log += [runtime.list(), runtime.manifest(), runtime.has("act"), runtime.page_context()]
        runtime.register([], lambda: {"title": str(len(log))}), runtime.register([], lambda: None)
        remove(), remove()
        [*log, runtime.has("act"), runtime.should_handle("act"), runtime.page_context(), await call()]
    """) == [
        None,
        [declared],
        [declared],
        True,
        {"title": "One", "route": "/1"},
        False,
        True,
        {"title": "5"},
        "unsupported",
    ]


def test_misuse_raises(scene):
    assert scene("""
        log += map(raised, [
            lambda: register(polcy="confirm"), lambda: register(name="a b"), lambda: register("Home"),
            lambda: runtime.register({"name": "act"}), lambda: runtime.observe(on_halt=print),
            lambda: runtime.observe(on_step=1), lambda: runtime.execute(name="act", confrim=print),
        ])
        runtime.dispose()
        [*log, raised(register), runtime.list()]
    """) == ["TypeError", "ValueError", *["TypeError"] * 5, "RuntimeError", []]


def test_results_and_failures(scene, two_interpreters):
    assert scene("""
        def fail(error):
            raise error

        runs = [lambda a, c: a, lambda a, c: None, lambda a, c: asyncio.sleep(0, False), lambda a, c: c.call_id]
        runs += [lambda a, c: float("nan"), lambda a, c: fail(ActionError("Gone", reason="gone")), lambda a, c: 1 / 0]
        for number, run in enumerate(runs):
            register(run=run)
            response = await runtime.execute(name="act", call_id=f"c{number}", args={"a": [None, 1.5, "😀"]})
            log.append([response.status, response.ran, response.reason, response.result])
        [*log, response.detail, (await runtime.execute(name="act", call_id="c0", args='{"a":[null,1.5,"😀"]}')).replayed]
    """) == [
        *(["ok", True, None, result] for result in ({"a": [None, 1.5, "😀"]}, None, False, "c3")),
        *(["failed", True, reason, None] for reason in ("bad_result", "gone", None)),
        *("division by zero", True),
    ]
    [logged] = two_interpreters.take_problems()
    assert "division by zero" in logged


def test_bad_arguments_are_refused_and_audited(scene):
    messages, audit = scene("""
        register(input_schema={"type": "object", "properties": {"n": {"type": "integer"}}})
        runtime.observe(on_audit=lambda event: log.append(event.status))
        inputs = [{"n": "1"}, {"n": 2**60}, {"n": {1}}, "[" * 8000]
        [[(await runtime.execute(name="act", args=args)).message for args in inputs], log]
    """)
    for message, cause in zip(messages, ["integer", "could round", "holds a set", "64 levels"], strict=True):
        assert cause in message
    assert audit == ["invalid_args"] * 4


def test_observers_see_arguments_at_the_limits(scene):
    assert scene("""
        deep = "x" * 999_900
        for _ in range(20):
            deep = [deep]
        register(label=lambda args: f"{len(args)} field", run=lambda args, ctx: None)
        stop = runtime.observe(
            on_step=lambda event: log.append([event.label, event.call_id, event.args == {"a": deep}]),
            on_audit=lambda event: log.append([event.status, event.ran, event.started_at > 0]),
            on_change=lambda: log.append("change"),
        )
        await call({"a": deep}, call_id="c1")
        register(), stop(), register()
        log
    """) == [["1 field", "c1", True], ["ok", True, True], "change"]


def test_a_preview_and_a_stop(scene):
    assert scene("""
        register(input_schema={"required": ["n"]}, preview=lambda args: [Change("n", None, args["n"])])
        runtime.observe(on_stop=lambda: log.append("stop"))
        runtime.stop()
        [row], refused = await runtime.preview(name="act", args={"n": 1}), await runtime.preview(name="act")
        [row.after, refused, log]
    """) == [1, None, ["stop"]]


def test_confirmation_and_grants(scene):
    assert scene("""
        register(
            policy="confirm", confirm_scope="turn", confirm_prompt=lambda args: f"Set {args['n']}?", confirm_label="Set",
            preview=lambda args: [Change("n", None, args["n"])],
        )
        def answer(value):
            return lambda request: log.append(request.to_json()) or asyncio.sleep(0, value)

        n, outcomes = {"n": 1}, []
        for options in [{}, {"confirm": answer("yes")}, {"confirm": answer(True)}, {}, {"grants": False}]:
            outcomes.append(await call(n, call_id=str(len(outcomes)), **options))
        runtime.manifest(continuation=True)
        outcomes += [await call(n), await call(n, before_run=lambda: 1), await call(n, before_run=lambda: True)]
        runtime.end_turn()
        [[*outcomes, await call(n)], log[0]]
    """) == [
        [
            *("declined no_handler", "declined user", "ok", "ok", "declined no_handler"),
            *("ok", "declined not_claimed", "ok", "declined no_handler"),
        ],
        {"callId": "1", "action": "act", "args": {"n": 1}, "prompt": "Set 1?", "scope": "turn", "actionLabel": "Set"}
        | {"preview": [{"label": "n", "before": None, "after": 1}], "schema": {"type": "object"}},
    ]


@pytest.mark.parametrize("how", ["controller.abort()", "runtime.stop()", "calling.cancel()"])
def test_stopping_closes_the_question(scene, how):
    assert scene(f"""
        async def ask(request):
            log.append("asked")
            try:
                await asyncio.Event().wait()
            finally:
                log.append(request.signal.aborted)

        register(policy="confirm")
        runtime.observe(on_audit=lambda event: log.append(event.reason))
        controller = AbortController()
        calling = asyncio.ensure_future(call(confirm=ask, signal=controller.signal))
        await until(lambda: log)
        {how}
        await until(lambda: len(log) == 3)
        sorted(map(str, log))
    """) == ["True", "asked", "stopped"]


def test_the_deadline_cancels_the_action(scene):
    assert scene("""
        async def run(args, ctx):
            try:
                await asyncio.Event().wait()
            finally:
                log.append(ctx.signal.reason)

        register(run=run, timeout_ms=20)
        [await call(), await until(lambda: log), log]
    """) == ["timeout", None, ["timeout"]]


def test_revision_undo_and_after_response(scene):
    assert scene("""
        state = {"edits": 0, "current": True}
        def run(args, ctx):
            ctx.on_undo(lambda: log.append(f"undo {ctx.call_id}"), is_current=lambda: state["current"])
            ctx.after_response(lambda: log.append("later"))

        register(lambda: {"title": "Form", "revision": lambda: state["edits"]}, run=run, label="Act")
        runtime.manifest()
        state["edits"] += 1
        held = []
        seen = [await call(), *[await call(call_id=each, hold_after_response=held.append) for each in "abc"], list(log)]
        held[0]()
        seen += [runtime.undoable()[0].to_json(), (await runtime.undo("b")).to_json()]
        state["current"] = False
        seen.append((await runtime.undo()).reason)
        state["current"] = True
        [*seen, (await runtime.undo_turn()).undone, log]
    """) == [
        *("declined stale", "ok", "ok", "ok", [], {"callId": "a", "action": "act", "label": "Act"}),
        *({"ok": True, "undone": ["b"]}, "edited", ["c", "a"], ["later", "undo b", "undo c", "undo a"]),
    ]


def test_registrations_and_calls_leave_no_handles(scene):
    assert scene("""
        before = bridge.live_handles()
        for _ in range(20):
            remove = register(lambda: {"title": "T", "revision": lambda: 1}, policy="confirm", label=lambda args: "L")
            stop = runtime.observe(on_step=log.append)
            await call(confirm=lambda request: True, signal=AbortController().signal)
            remove(), stop()
        [len(log), bridge.live_handles() - before]
    """) == [20, 0]


def test_the_controller_drives_it(scene):
    assert scene("""
        from pagehand.assistant import AssistantController, Completion, LocalBackend, MemoryConversationStorage, ToolCall

        class Model:
            async def complete(self, request):
                return Completion("Done") if request.messages[-1].role == "tool" else Completion("", [ToolCall("", "act", {})])

        context = {"appKey": "app", "systemPromptFragment": "Help", "currentPage": "/", "userPermissions": []}
        context |= {"identity": {"userId": "user-1"}, "toolTransport": {"kind": "in-process"}}
        backend = LocalBackend(context=context, model=Model(), storage=MemoryConversationStorage())
        chat = AssistantController(backend=backend, runtime=runtime)
        register(policy="confirm")
        await chat.send("Go"), await chat.wait()
        await chat.decide(chat.state.questions[0].id, "approve"), await chat.wait()
        [chat.state.steps[0].status, chat.state.messages[-1].content]
    """) == ["ok", "Done"]


def test_the_shared_runtime_draws_feedback_and_is_exposed_once(two_interpreters):
    tab = two_interpreters
    tab.js("own.getSharedActionRuntime({feedback: own.createDomFeedback(), feedbackHoldMs: 60_000})")
    tab.py(f"""{PRELUDE}
@action
async def point(ctx):
    await ctx.feedback.move_cursor("#name")
    ctx.feedback.highlight(lambda: js.document.querySelector("#name"))
    return "pointed"

get_shared_action_runtime().register([point])
withdrawals = [expose_to_web_mcp(get_shared_action_runtime()) for _ in range(2)]
    """)
    response = tab.js("return document.modelContext.executeTool((await document.modelContext.getTools())[0], {})")
    assert json.loads(response)["result"] == "pointed"
    tab.page.locator("[part~=ring]").wait_for()
    assert tab.take_problems() == []
