"""Waiting, leaving and objecting, as a JavaScript action does them. tests/actions has the finer cases."""

import pytest
from playwright.sync_api import expect

from tests.support.provider_server import chat_reply


def test_an_action_waits_for_the_view_that_it_opens(scene):
    assert scene("""
        register({run: ({name}, ctx) => ctx.waitFor(name, {timeoutMs: name === "late" ? 1 : 20000})});
        const [opened, stopped, waited] = [call({name: "save"}), call({name: "never"}), runtime.waitFor("save")];
        const late = await call({name: "late"});
        register({name: "save"});
        const results = [(await opened).result, await waited, late.result];
        runtime.stop();
        return [...results, brief(await stopped), await runtime.waitFor("save", {timeout: 1}).catch((error) => error.name)];
    """) == [True, True, False, "declined stopped true", "TypeError"]


def test_an_action_sees_its_view_go_and_may_leave_it_itself(scene):
    assert scene("""
        const run = async ({heed}, {signal, viewSignal}) => {
            await until(() => viewSignal.aborted);
            (heed ? viewSignal : signal).throwIfAborted();
        };
        const dispose = register({run});
        const both = [call({heed: true}), call()];
        dispose();
        return (await Promise.all(both)).map(brief);
    """) == ["failed gone true", "ok"]


def test_the_caller_is_told_before_the_event_that_may_end_the_page(scene):
    assert scene("""
        register({run(_, ctx) { ctx.settleOnNextPage(); runs.push("clicked"); }});
        return [brief(await call({}, {onPageMayEnd: () => runs.push("told")})), runs];
    """) == ["ok", ["told", "clicked"]]


def test_a_policy_decides_for_each_call(scene, shared_tab):
    assert scene("""
        register({confirmPrompt: "Sure?", policy: ({row}) => row.saved ? Promise.resolve("confirm") : "auto"});
        const confirm = ({args}) => (questions.push(args), false);
        const responses = [];
        for (const args of [{row: {}}, {row: {saved: true}}, {}]) responses.push(brief(await call(args, {confirm})));
        return [responses, questions.length];
    """) == [["ok", "declined user false", "declined user false"], 2]
    assert ["The policy of act failed" in logged for logged in shared_tab.take_problems()] == [True]


def test_an_action_error_from_a_preview_is_for_the_model_to_correct(scene):
    response = scene("""
        register({policy: "confirm", preview() { throw new api.ActionError("Row 9 is not on this page"); }});
        return call();
    """)
    assert (response["status"], response["ran"]) == ("invalid_args", False)
    assert "Row 9 is not on this page. Correct this" in response["message"]


def test_errors_that_are_hard_to_read_are_still_failures(scene, shared_tab):
    assert scene("""
        const {proxy, revoke} = Proxy.revocable({}, {});
        revoke();
        const errors = [proxy, new api.ActionError("No", {reason: "x".repeat(2e6)})];
        register({run: async ({n}) => { throw errors[n]; }, timeoutMs: 5000});
        const [revoked, long] = [await call({n: 0}), await call({n: 1})];
        return [brief(revoked), long.reason.length];
    """) == ["failed true", 2000]
    assert len(shared_tab.take_problems()) == 1


@pytest.mark.parametrize("before", ["", "await tick();"], ids=["at once", "after a wait"])
def test_time_spent_in_the_browsers_own_dialog_does_not_cost_the_result(scene, shared_tab, before):
    def think_then_accept(dialog):
        shared_tab.page.wait_for_timeout(1000)  # The user's thinking is the input here: it outlasts the deadline.
        dialog.accept()

    shared_tab.page.once("dialog", think_then_accept)
    response = scene(f"""
        register({{timeoutMs: 500, async run() {{ {before} const yes = confirm("Delete?"); await tick(5); return yes; }}}});
        return call();
    """)
    assert response.get("result") is True


def test_a_runtime_lives_for_as_long_as_something_uses_it(tab):
    def collect():
        for _ in range(3):
            tab.page.context.new_cdp_session(tab.page).send("HeapProfiler.collectGarbage")
            tab.py("import gc; gc.collect()")

    tab.js("""
        const runtime = api.createActionRuntime();
        runtime.register([{name: "greet", run: () => "hello"}]);
        window.reference = new WeakRef(runtime);
        window.unmount = await api.mountInspector(runtime);
    """)
    collect()
    tab.page.get_by_role("button", name="greet").click()
    tab.page.get_by_role("button", name="Run").click()
    tab.page.get_by_text('"hello"').wait_for()
    tab.js("unmount()")
    collect()
    assert tab.js("return reference.deref() === undefined")


def test_progress_is_reported_until_the_call_settles(scene):
    assert scene("""
        let kept;
        register({run(_, ctx) { (kept = ctx).progress("Row 1"); ctx.progress(null, 1.5); ctx.progress("None", 0 / 0); return thrown(() => ctx.progress(0.5)); }});
        const {result} = await call({}, {onProgress: ({message, fraction}) => runs.push([message, fraction])});
        kept.progress("Late");
        return [runs, result.startsWith("TypeError")];
    """) == [[["Row 1", None], [None, 1], ["None", None]], True]


def test_a_steps_progress_and_a_views_suggestions_reach_the_chats_state(panel_page, provider):
    chat = panel_page()
    provider.queue(chat_reply(calls=[("count", {})]), chat_reply("Counted"))
    states = chat.js("""
        const assistant = await api.createAssistant(connection);
        const until = (isWanted) => new Promise((resolve) => assistant.subscribe((state) => isWanted(state) && resolve(state)));
        let finish;
        const run = (_, ctx) => new Promise((resolve) => { ctx.progress("Row 1 of 4", 0.25); finish = resolve; });
        runtime.register([{name: "count", run}], {detail: "4 rows", suggestions: ["Count the rows"]});
        const {suggestions} = assistant.getState();
        assistant.send(suggestions[0].message);
        const running = await until((state) => state.steps[0]?.progress);
        finish();
        const ended = await until((state) => state.status === "idle");
        return [suggestions, running.steps[0].progress, ended.steps[0].progress, ended.suggestions];
    """)
    suggestion = {"label": "Count the rows", "message": "Count the rows"}
    assert states == [[suggestion], {"message": "Row 1 of 4", "fraction": 0.25}, None, []]


def test_the_inspector_runs_once_on_the_page_as_it_is_and_shows_broken_json_as_sent(tab):
    tab.js("""
        window.runs = window.edits = 0;
        window.runtime = api.createActionRuntime();
        runtime.register([{name: "count", run: () => ++runs}], {title: "Form", revision: () => edits});
        runtime.manifest();
        edits++;
        await api.mountInspector(runtime);
    """)
    tab.page.get_by_role("button", name="count").click()
    tab.page.get_by_role("button", name="Run").dblclick()
    tab.page.get_by_label("Arguments").fill('{"a": ')
    tab.page.get_by_role("button", name="Run").click()
    expect(tab.page.locator(".log .status")).to_have_text(["invalid_args", "ok"])
    expect(tab.page.locator(".log code").first).to_have_text('{"a":')
    assert tab.js("return runs") == 1


def test_a_running_action_puts_a_further_question(scene):
    assert scene("""
        register({run: async (_, ctx) => [await ctx.ask({prompt: "One?"}, {topic: "t"}), await ctx.ask({prompt: "Two?"})]});
        const confirm = ({prompt, running}) => (questions.push([prompt, running]), prompt === "One?");
        return [(await call({}, {confirm})).result, questions];
    """) == [[True, False], [["One?", True], ["Two?", True]]]
