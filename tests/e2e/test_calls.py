import pytest


def test_a_call_is_announced_run_and_audited(scene):
    response, steps, audit, order = scene("""
        const order = [];
        runtime.observe({onStep: () => order.push("step"), onAudit: () => order.push("audit")});
        register({label: ({n}) => `Add ${n}`, run: async ({n}, ctx) => {
            order.push("run");
            return [n + 1, ctx.callId, ctx.signal instanceof AbortSignal];
        }});
        return [await call({n: 1}), steps, audit.map((e) => ({...e, startedAt: Math.abs(Date.now() - e.startedAt) < 6e4, durationMs: e.durationMs >= 0})), order];
    """)
    call = {"callId": "c1", "action": "act", "args": {"n": 1}}
    assert response == {"ok": True, "status": "ok", "action": "act", "result": [2, "c1", True]}
    assert steps == [call | {"label": "Add 1"}]
    assert audit == [call | {"status": "ok", "ran": True, "startedAt": True, "durationMs": True}]
    assert order == ["step", "run", "audit"]


def test_arguments_as_providers_send_them(scene):
    assert (
        scene("""
        register({run: (args) => args});
        const forms = [undefined, null, "", " ", "{}", "null", '{"n": 2.0}', {owner: null, tags: [null], gone: undefined}, '{"__proto__": 1}'];
        return JSON.stringify(await Promise.all(forms.map(async (args) => (await call(args)).result)));
    """)
        == '[{},{},{},{},{},{},{"n":2},{"owner":null,"tags":[null]},{"__proto__":1}]'
    )


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("{n: '2'}", "n must be an integer, not a string"),
        ("{n: true}", "n must be an integer, not a boolean"),
        ("{n: null}", "leave it out"),
        ("'{\"n\": 12'", "not valid JSON"),
        ("[1]", "must be a JSON object"),
        ("'\"{}\"'", "must be a JSON object"),
        ("7", "must be a JSON object"),
        ("'{\"n\": 9007199254740993}'", "9007199254740993, which JavaScript could round"),
        ("{n: 2 ** 53}", "could round"),
        ("{n: NaN}", "the number NaN at n"),
        ("'['.repeat(8000)", "64 levels"),
        ("JSON.parse('{\"a\":'.repeat(8000) + '1' + '}'.repeat(8000))", "64 levels"),
        ("((circle) => (circle.self = circle))({})", "circular"),
        ("{text: 'x'.repeat(2e6)}", "1,000,000 bytes"),
        ("JSON.stringify({text: 'é'.repeat(6e5)})", "1,000,000 bytes"),
        ("{get n() { throw new Error('unreadable'); }}", "unreadable"),
    ],
)
def test_bad_arguments_are_named_and_nothing_runs(scene, args, cause):
    response, counts = scene(f"""
        register({{policy: "confirm", inputSchema: {{properties: {{n: {{type: "integer"}}}}}}}});
        return [await call({args}), [runs.length, steps.length, questions.length, audit.length]];""")
    assert (response["status"], response["ran"]) == ("invalid_args", False)
    assert cause in response["message"]
    assert counts == [0, 0, 0, 1]


def test_malformed_calls_never_reject(scene):
    assert scene("""
        register({});
        const hostile = new Proxy({}, {get() { throw new Error("no"); }});
        const given = [undefined, null, 7, {}, {name: {}}, {name: Symbol()}, {name: "\\ud800"}, {name: "act", callId: {}}, hostile];
        const responses = await Promise.all([
            ...given.map((c) => runtime.execute(c)),
            ...[{beforRun: () => false}, {beforeRun: false}, {signal: {}}, 7].map((options) => call({}, options)),
        ]);
        return [responses.map((r) => r.status), runs];
    """) == [["unsupported"] * 7 + ["invalid_args", "failed"] + ["invalid_args"] * 4, []]


def test_results(scene):
    assert scene("""
        const results = [false, 0, "", [], null, undefined, new Date(0), {a: undefined}, 5n, "ok😀".slice(0, 3)];
        register({run: ({n}) => results[n]});
        return Promise.all(results.map(async (_, n) => { const r = await call({n}); return r.ok ? r.result : r; }));
    """) == [False, 0, "", [], None, None, "1970-01-01T00:00:00.000Z", {}, 5, "ok\ufffd"]


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("NaN", "NaN"),
        ("{rows: new Map()}", "a Map at rows"),
        ("document.body", "HTMLBodyElement"),
        ("[() => 1]", "a Function"),
        ("new Date(NaN)", "invalid Date"),
        ("2n ** 60n", "could round"),
        ("'é'.repeat(6e5)", "1,000,000 bytes"),
        ("JSON.parse('['.repeat(8000) + ']'.repeat(8000))", "64 levels"),
    ],
)
def test_result_that_json_would_lose(scene, result, cause):
    for response in scene(f"""
        register({{run: ({{late}}) => late ? Promise.resolve({result}) : ({result})}});
        return [await call(), await call({{late: true}})];"""):
        assert (response["status"], response["reason"], response["ran"]) == ("failed", "bad_result", True)
        assert cause in response["message"]


def test_whatever_is_thrown_becomes_a_failure(scene, shared_tab):
    assert scene("""
        const errors = [new Error("Boom"), "text", undefined, {code: 7}, new api.ActionError("Locked", {reason: "locked"}),
            Object.assign(new Error("Other"), {reason: "ignored"})];
        register({run: ({n}) => { if (n % 2) throw errors[n]; return Promise.reject(errors[n]); }});
        return Promise.all(errors.map(async (_, n) => { const r = await call({n}); return `${brief(r)}: ${r.detail}`; }));
    """) == [
        *("failed true: Boom", "failed true: text", "failed true: undefined", 'failed true: {"code":7}'),
        *("failed locked true: Locked", "failed true: Other"),
    ]
    assert ["an action threw" in logged for logged in shared_tab.take_problems()] == [True] * 5


def test_deadline_answers_without_waiting_and_a_late_rejection_is_quiet(scene):
    response, reason = scene("""
        let signal, reject;
        register({timeoutMs: 20, run: (_, ctx) => new Promise((_, no) => ([signal, reject] = [ctx.signal, no]))});
        const response = await call();
        reject(new Error("late"));
        await tick(10);
        return [response, signal.reason.name];
    """)
    assert (response["status"], response["ran"], reason) == ("timeout", True, "TimeoutError")
    assert "unknown" in response["message"]


def test_runtime_timeout_is_the_default(scene):
    assert (
        scene("""
        const other = api.createActionRuntime({timeoutMs: 10});
        other.register([action({run: () => new Promise(() => {})})]);
        return (await other.execute({name: "act"})).status;
    """)
        == "timeout"
    )


def test_stop_declines_an_action_that_honours_it_and_lets_another_finish(scene):
    assert scene("""
        register({run: ({honour}, ctx) => honour ? aborted(ctx.signal) : tick(20).then(() => ctx.signal.aborted)});
        const both = [call({honour: true}), call()];
        runtime.stop();
        const [honoured, ignored] = await Promise.all(both);
        return [brief(honoured), /stopped/.test(honoured.message), ignored.result];
    """) == ["declined stopped true", True, True]


def test_signal_stops_one_call_alone(scene):
    assert scene("""
        register({run: (_, ctx) => Promise.race([aborted(ctx.signal), tick(30)])});
        const controller = new AbortController();
        const all = [call({}, {signal: controller.signal}), call(), call({}, {signal: AbortSignal.abort()})];
        controller.abort();
        return (await Promise.all(all)).map(brief);
    """) == ["declined stopped true", "ok", "declined stopped false"]


def test_arguments_and_context_stay_usable_after_the_call(scene):
    assert scene("""
        let kept;
        register({run: (args, ctx) => void (kept = {args, ctx})});
        await call({rows: [1]});
        await tick(10);
        await kept.ctx.feedback.moveCursor("body");
        kept.ctx.onUndo(() => {});
        return [Object.getPrototypeOf(kept.args) === Object.prototype, kept.args.rows, kept.ctx.callId, kept.ctx.signal.aborted];
    """) == [True, [1], "c1", False]


def test_throwing_observers_and_feedback_are_logged_and_change_nothing(scene, shared_tab):
    assert (
        scene("""
        const boom = () => { throw new Error("boom"); };
        const feedback = {reveal: async () => boom(), moveCursor: boom, click: boom, highlight: boom, setControlledRegion() {}, clear() {}};
        const other = api.createActionRuntime({feedback, onStep: boom, onAudit: async () => boom()});
        other.register([action({async run(_, {feedback}) { await feedback.reveal("p"); feedback.highlight("p"); return 1; }})]);
        return (await other.execute({name: "act"})).result;
    """)
        == 1
    )
    assert ["boom" in problem for problem in shared_tab.take_problems()] == [True] * 4


def test_after_response_waits_for_delivery_or_for_its_holder(scene):
    assert scene("""
        const order = [];
        register({run: ({fail}, ctx) => { ctx.afterResponse(() => order.push("later")); if (fail) throw new api.ActionError("No"); }});
        await call({fail: true});
        await call();
        order.push("delivered");
        await until(() => order.length === 2);
        let held;
        await call({}, {holdAfterResponse: (later) => (held = later)});
        await tick(10);
        order.push("saved");
        held(); held();
        return order;
    """) == ["delivered", "later", "saved", "later"]


def test_repeat_joins_the_first_at_any_stage(scene):
    assert scene("""
        let finish;
        register({policy: "confirm", run: (args) => new Promise((resolve) => (runs.push(args), finish = resolve))});
        const again = (args) => runtime.execute({callId: "c", name: "act", args});
        const all = [again({a: 1, b: 2}), again('{"b": 2, "a": 1}')];
        (await asked()).answer(true);
        await until(() => finish);
        all.push(again({a: 1, b: 2}));
        finish("row");
        await all[0];
        all.push(again({a: 1, b: 2}));
        return [(await Promise.all(all)).map((r) => [r.result, !!r.replayed]), runs.length, questions.length, steps.length, audit.length];
    """) == [[["row", False], ["row", True], ["row", True], ["row", True]], 1, 1, 1, 4]


def test_reused_or_missing_ids_are_different_calls(scene):
    assert scene("""
        register({});
        const send = (callId, n, requestId) => runtime.execute({callId, name: "act", args: {n}, requestId});
        for (const given of [["q:0", 1], ["q:0", 2], ["q:0", 2, "round 2"], [undefined, 3], [undefined, 3], [0, 4], [0, 4]]) await send(...given);
        return runs.map((args) => args.n);
    """) == [1, 2, 2, 3, 3, 4]


def test_call_that_did_not_run_is_forgotten(scene):
    assert scene("""
        const send = () => runtime.execute({callId: "c", name: "act"});
        const first = await send();
        register({});
        return [first.status, await send()];
    """) == ["unsupported", {"ok": True, "status": "ok", "action": "act", "result": "ran"}]


def test_memory_of_calls_is_bounded_by_count_and_size(scene):
    dropped, kept, reruns = scene("""
        register({run: ({size}) => (runs.push(1), "x".repeat(size))});
        const send = (id, size) => runtime.execute({callId: String(id), name: "act", args: {size}});
        for (let id = 0; id < 1001; id++) await send(id, id < 50 ? 1e5 : 1);
        const replays = [await send(1, 1e5), (await send(49, 1e5)).result.length];
        const before = runs.length;
        await send(0, 1e5);
        return [...replays, [before, runs.length]];
    """)
    assert (dropped["ok"], dropped["replayed"], dropped["result"]) == (True, True, None)
    assert "already ran" in dropped["message"]
    assert (kept, reruns) == (100_000, [1001, 1002])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("callId: 'a', arguments: '{}'", "arguments, which execute() takes as args"),
        ("callId: 'a', input: {}", "input, which execute() takes as args"),
        ("id: 'a', args: {}", "id, which execute() takes as callId"),
    ],
)
def test_a_providers_own_field_names_are_refused_and_not_dropped(scene, fields, cause):
    response, ran = scene(f"register(); return [await runtime.execute({{name: 'act', {fields}}}), runs]")
    assert (response["status"], ran) == ("invalid_args", [])
    assert cause in response["message"]


def test_what_an_action_throws_is_logged_once_with_its_stack_unless_it_is_meant_for_the_model(scene, shared_tab):
    scene("""
        register({run: function mistaken() { null.x }}); await call();
        register({run: async () => { throw new api.ActionError("No such row") }}); await call();""")
    [logged] = shared_tab.take_problems()
    assert "mistaken" in logged
    assert (
        shared_tab.py("""
        from pagehand.actions import create_action_runtime
        runtime = create_action_runtime()
        runtime.register([{"name": "price", "run": lambda args, ctx: args["price"]}])
        (await runtime.execute(name="price")).detail""")
        == "KeyError: 'price'"
    )
    [logged] = shared_tab.take_problems()
    assert "The action price raised\n  | Traceback" in logged


def test_long_deadlines_share_a_timer_and_each_still_comes_in_its_turn(timed_scene):
    assert timed_scene("""
        const never = () => new Promise(() => {});
        for (const [name, timeoutMs] of [["last", 5400], ["first", 5000], ["cancelled", 5200]]) {
            register({name, timeoutMs, run: name === "cancelled" ? () => tick() : never});
        }
        const responses = ["last", "first", "cancelled"].map((name) => runtime.execute({name}));
        await responses[2];
        await skip(5400);
        await Promise.all(responses);
        return audit.map(({action, status}) => `${action} ${status}`);
    """) == ["cancelled ok", "first timeout", "last timeout"]
