import pytest


def test_newest_registration_wins_and_disposers_remove_only_their_own(scene):
    assert scene("""
        const [a, b] = ["A", "B"].map((result) => register({run: () => result}));
        const c = register({run: () => "C"});
        const seen = [(await call()).result];
        c(); seen.push((await call()).result);
        a(); a(); seen.push((await call()).result);
        b(); seen.push(brief(await call()));
        return [seen, runtime.has("act"), runtime.shouldHandle("act"), runtime.shouldHandle("other"), runtime.list()];
    """) == [["C", "B", "B", "unsupported false"], False, True, False, []]


def test_list_and_manifest_give_plain_copies(scene):
    assert scene("""
        const inputSchema = {type: "object", properties: {snake_case: {maximum: 2 ** 63}}};
        runtime.register([action({description: "Does it", inputSchema}), action({name: "bare"})]);
        inputSchema.properties = {};
        runtime.list()[0].inputSchema.type = "changed";
        return runtime.manifest();
    """) == [
        {
            "name": "act",
            "description": "Does it",
            "inputSchema": {"type": "object", "properties": {"snake_case": {"maximum": pytest.approx(2**63)}}},
        },
        {"name": "bare", "description": "", "inputSchema": {"type": "object"}},
    ]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("{name: 'has.dot'}", "needs a name"),
        ("{name: 'a'.repeat(65)}", "needs a name"),
        ("{name: 'trailing\\n'}", "needs a name"),
        ("{polcy: 'confirm'}", "unknown field 'polcy'"),
        ("{confirm_scope: 'turn'}", "unknown field 'confirm_scope'"),
        ("{policy: 'Confirm'}", "the policy must be"),
        ("{policy: null}", "the policy must be"),
        ("{policy: 'confirm', confirmScope: 'forever'}", "confirm scope"),
        ("{confirmPrompt: 'Sure?'}", "would run without asking"),
        ("{timeoutMs: 0}", "the timeout"),
        ("{timeoutMs: NaN}", "the timeout"),
        ("{run: 'go'}", "needs a run function"),
        ("{label: 3}", "text or a function"),
        ("{inputSchema: {type: 'string'}}", "arguments are an object"),
        ("{inputSchema: {$ref: '#'}}", "leads back to itself"),
        ("{inputSchema: {properties: {a: {pattern: /x/}}}}", "holds a RegExp at properties.a.pattern"),
        ("{name: 'good'}", "appears twice"),
    ],
)
def test_bad_action_registers_none_of_the_list(scene, fields, cause):
    message, listed = scene(f"""
        return [thrown(() => runtime.register([action({{name: "good"}}), action({fields})])), runtime.list()];""")
    assert message.startswith("TypeError")
    assert cause in message
    assert listed == []


def test_inherited_policy_is_not_missed(scene):
    assert (
        scene("""
        class Remove { name = "act"; get policy() { return "confirm"; } run() { return this.name; } }
        runtime.register([new Remove()]);
        const response = call();
        (await asked()).answer(true);
        return (await response).result;
    """)
        == "act"
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("{confrim: () => true}", "unknown field 'confrim'"),
        ("{confirm: true}", "must be a function"),
        ("{feedback: api.createDomFeedback}", "has no reveal method"),
        ("{timeoutMs: -1}", "The timeout"),
        ("{titleStatus: {waiting: 'x'}}", "unknown field 'waiting'"),
    ],
)
def test_bad_runtime_options_are_named(scene, options, cause):
    assert cause in scene(f"return thrown(() => api.createActionRuntime({options}))")


def test_action_that_navigates_still_delivers_its_result(scene):
    assert scene("""
        const dispose = register({run: async () => {
            dispose();
            runtime.register([action({name: "pay_invoice"})]);
            await tick();
            return {open: 7};
        }});
        return [(await call()).result, runtime.manifest({continuation: true}).map((a) => a.name)];
    """) == [{"open": 7}, ["pay_invoice"]]


def test_page_context_is_the_newest_live_page(scene):
    assert scene("""
        const seen = [runtime.pageContext()];
        let rows = 1;
        register({}, {title: "List", route: "/list"});
        const dispose = register({}, () => ({title: "Detail", summary: `${rows} rows`, revision: () => rows}));
        register({});
        rows = 2;
        seen.push(runtime.pageContext());
        dispose();
        return [...seen, runtime.pageContext()];
    """) == [None, {"title": "Detail", "summary": "2 rows"}, {"title": "List", "route": "/list"}]


def test_observers_come_and_go(scene):
    assert scene("""
        const seen = [];
        const stop = runtime.observe({onChange: () => seen.push("change"), onStep: () => seen.push("step"), onAudit: () => seen.push("audit")});
        const dispose = register({});
        await call();
        dispose(); dispose();
        stop(); stop();
        register({});
        await call();
        return seen;
    """) == ["change", "step", "audit", "change"]


def test_disposed_runtime_stops_its_calls_and_still_answers(scene):
    assert scene("""
        const dispose = register({run: (_, ctx) => aborted(ctx.signal)});
        const running = call();
        runtime.dispose(); runtime.dispose(); dispose();
        return [brief(await running), brief(await call()), runtime.list(), thrown(() => register({})), audit.length];
    """) == ["declined stopped true", "unsupported false", [], "Error: This runtime was disposed; create a new one", 1]
