import pytest

FOR_TURN = """
    const fields = {policy: "confirm", confirmScope: "turn"};
    let dispose = register(fields);
    const approved = async (options) => {
        const [response, count] = [call({}, options), questions.length];
        await tick();
        questions.at(-1)?.answer(true);
        await response;
    };
"""


def test_no_handler_fails_closed(scene):
    assert scene("""
        const other = api.createActionRuntime();
        other.register([action({policy: "confirm"})]);
        return [brief(await other.execute({name: "act"})), runs];
    """) == ["declined no_handler false", []]


def test_only_a_literal_true_approves(scene, shared_tab):
    assert scene("""
        register({policy: "confirm"});
        const answers = [undefined, "no", "true", 1, {}, new Boolean(true), {toJSON: () => true}, false];
        const handlers = [...answers.map((answer) => async () => answer), () => { throw new Error("closed"); }, () => true];
        const responses = [];
        for (const confirm of handlers) responses.push(brief(await call({}, {confirm})));
        return [responses, runs.length, steps.length, questions.length];
    """) == [["declined user false"] * 8 + ["declined confirm_failed false", "ok"], 1, 1, 0]
    assert "closed" in shared_tab.take_problems()[0]


def test_request_describes_the_call_and_cannot_alter_it(scene):
    request, runs, audited = scene("""
        const meddle = (args) => ((args.id = 0), "Delete it?");
        register({policy: "confirm", confirmPrompt: meddle, confirmLabel: "Delete", label: meddle});
        runtime.observe({onStep: ({args}) => meddle(args)});
        const args = {id: 3};
        const response = call(args);
        const {answer, signal, ...request} = await asked();
        const shown = structuredClone({...request, signal: signal instanceof AbortSignal});
        meddle(request.args); meddle(args);
        answer(true);
        await response;
        return [shown, runs, audit[0].args];
    """)
    assert request == {
        "callId": "c1",
        "action": "act",
        "args": {"id": 3},
        "prompt": "Delete it?",
        "actionLabel": "Delete",
        "scope": "call",
        "label": "Delete it?",
        "schema": {"type": "object"},
        "signal": True,
    }
    assert runs == [audited] == [{"id": 3}]


def test_waiting_for_the_user_does_not_count_against_the_deadline(scene):
    assert (
        scene("""
        register({policy: "confirm", timeoutMs: 300, run: async () => "ran"});
        return brief(await call({}, {confirm: () => tick(400).then(() => true)}));
    """)
        == "ok"
    )


@pytest.mark.parametrize(
    ("event", "expected"), [("runtime.stop()", "declined stopped false"), ("dispose()", "unsupported false")]
)
def test_moot_question_is_withdrawn_and_a_late_yes_is_ignored(scene, event, expected):
    assert scene(f"""
        const dispose = register({{policy: "confirm"}});
        const response = call();
        const {{signal, answer}} = await asked();
        {event};
        const outcome = brief(await response);
        answer(true);
        await tick();
        return [outcome, signal.aborted, runs];
    """) == [expected, True, []]


def test_yes_does_not_pass_to_a_newer_action_of_the_same_name(scene):
    assert scene("""
        register({policy: "confirm"});
        const response = call();
        const {answer} = await asked();
        register({policy: "confirm"});
        answer(true);
        return [brief(await response), runs];
    """) == ["unsupported false", []]


@pytest.mark.parametrize(
    ("between", "asked"),
    [
        ("", 1),
        ("runtime.list(); runtime.manifest({continuation: true})", 1),
        ("runtime.manifest()", 2),
        ("runtime.endTurn()", 2),
        ("runtime.stop()", 2),
        ("dispose(); register(fields)", 2),
        ("register(fields)", 2),
    ],
)
def test_turn_grant_lasts_as_long_as_its_turn_and_registration(scene, between, asked):
    assert scene(f"""{FOR_TURN}
        await approved(); await approved();
        {between};
        await approved(); await approved(); await approved();
        return [questions.map((q) => q.scope), runs.length];
    """) == [["turn"] * asked, 5]


def test_call_scope_asks_every_time(scene):
    assert (
        scene(f"""{FOR_TURN}
        register({{policy: "confirm"}});
        await approved(); await approved();
        return questions.length;""")
        == 2
    )


def test_grants_false_neither_makes_nor_uses_one(scene):
    assert scene(f"""{FOR_TURN}
        await approved({{grants: false}}); await approved(); await approved({{grants: false}}); await approved();
        return questions.map((q) => q.scope);
    """) == ["call", "turn", "call"]


def test_declines_and_late_approvals_grant_nothing(scene):
    assert scene(f"""{FOR_TURN}
        const declined = call();
        (await asked(1)).answer(false);
        await declined;
        const late = call();
        await asked(2);
        runtime.manifest();
        questions[1].answer(true);
        const outcome = brief(await late);
        await approved();
        return [outcome, questions.length];
    """) == ["ok", 3]


def test_parallel_calls_each_ask(scene):
    assert scene(f"""{FOR_TURN}
        const both = [call(), call()];
        (await asked(2)).answer(false);
        questions[0].answer(true);
        return (await Promise.all(both)).map(brief);
    """) == ["ok", "declined user false"]


def test_before_run_comes_after_the_question_and_only_true_passes(timed_scene):
    assert timed_scene("""
        const order = [];
        const dispose = register({policy: "confirm", timeoutMs: 200});
        const confirm = () => order.push("confirm") > 0;
        const hooks = [async () => order.push("claim") > 0, () => 1, () => Promise.reject(new Error("busy")),
            () => (skip(30_000), new Promise(() => {})), () => (dispose(), true)];
        const responses = [];
        for (const beforeRun of hooks) responses.push(brief(await call({}, {confirm, beforeRun})));
        return [order.slice(0, 2), responses, runs.length];
    """) == [["confirm", "claim"], ["ok", *["declined not_claimed false"] * 3, "unsupported false"], 1]
