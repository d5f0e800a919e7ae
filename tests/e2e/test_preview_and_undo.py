import pytest

FORM = """
    const form = {a: 0, b: 0};
    const fields = {label: ({key}) => `Set ${key}`, run({key, value, fail}, ctx) {
        const before = form[key];
        form[key] = value;
        ctx.onUndo(async () => { form[key] = before; }, {isCurrent: () => form[key] === value});
        if (fail) throw new api.ActionError("after the change");
    }};
    const set = (key, value, fail) => call({key, value, fail});
"""


@pytest.mark.parametrize(("edit", "expected"), [("", "ok"), ("name = 'edited'", "declined stale false")])
def test_preview_is_shown_and_taken_again_after_approval(scene, edit, expected):
    assert scene(f"""
        let name = "old";
        register({{policy: "confirm", preview: async ({{to}}) => [{{label: "Name", before: name, after: to}}]}});
        const response = call({{to: "new"}});
        const {{preview, answer}} = await asked();
        {edit};
        answer(true);
        return [preview, brief(await response)];
    """) == [[{"label": "Name", "before": "old", "after": "new"}], expected]


def test_a_call_can_be_previewed_without_running_or_asking(scene):
    assert scene("""
        register({policy: "confirm", inputSchema: {required: ["to"]}, preview: ({to}) => [{label: "Name", after: to}]});
        register({name: "plain"});
        const calls = [["act", {to: "a"}], ["act", '{"to": "b"}'], ["act", {}], ["plain"], ["absent"]];
        const previews = await Promise.all(calls.map(([name, args]) => runtime.preview({name, args})));
        return [previews.map((rows) => rows?.[0].after ?? rows), runs, questions, audit];
    """) == [["a", "b", None, None, None], [], [], []]


@pytest.mark.parametrize("preview", ["() => { throw new Error('x'); }", "() => new Promise(() => {})", "() => 'text'"])
def test_unusable_preview_declines_without_asking(scene, shared_tab, preview):
    assert scene(f"""
        register({{policy: "confirm", timeoutMs: 20, preview: {preview}}});
        return [brief(await call()), questions.length];
    """) == ["declined confirm_failed false", 0]
    assert len(shared_tab.take_problems()) == 1


def test_user_edit_makes_a_call_stale_but_the_assistants_own_does_not(scene):
    assert scene("""
        let revision = 0;
        register({run: () => revision++}, {title: "Form", revision: () => ({revision})});
        runtime.manifest();
        const seen = [await call(), await call()];
        revision++;
        seen.push(await call("not json"), await call(), await call());
        revision++;
        runtime.manifest({continuation: true});
        return [...seen, await call()].map(brief);
    """) == ["ok", "ok", "invalid_args false", "declined stale false", "ok", "ok"]


def test_undo_turn_reverses_the_latest_turn_with_steps_newest_first(scene):
    assert scene(f"""{FORM}
        register(fields);
        await set("a", 1);
        runtime.manifest();
        await set("a", 2); await set("b", 3, true); runtime.stop(); await set("a", 4);
        runtime.manifest(); runtime.manifest();
        const listed = runtime.undoable();
        const [first, after] = [await runtime.undoTurn(), {{...form}}];
        return [listed.at(-1), listed.length, first, after, await runtime.undoTurn(), await runtime.undoTurn(),
            audit.filter((e) => e.status === "undone").map((e) => e.callId)];
    """) == [
        *({"callId": "c4", "action": "act", "label": "Set a"}, 4),
        *({"ok": True, "undone": ["c4", "c3", "c2"]}, {"a": 1, "b": 0}),
        *({"ok": True, "undone": ["c1"]}, {"ok": False, "undone": [], "reason": "nothing"}),
        ["c4", "c3", "c2", "c1"],
    ]


def test_undo_halts_at_the_users_edit_and_can_be_tried_again(scene):
    assert scene(f"""{FORM}
        register(fields);
        await set("b", 1); await set("a", 2); await set("b", 3);
        form.a = "mine";
        const [refused, kept] = [await runtime.undoTurn(), {{...form}}];
        form.a = 2;
        return [refused, kept, await runtime.undoTurn()];
    """) == [
        {"ok": False, "undone": ["c3"], "reason": "edited"},
        {"a": "mine", "b": 1},
        {"ok": True, "undone": ["c2", "c1"]},
    ]


def test_a_step_is_undone_at_most_once(scene):
    assert scene(f"""{FORM}
        register(fields);
        await set("a", 1); await set("b", 2);
        return [await Promise.all([runtime.undo("c1"), runtime.undo("c1")]), form, (await runtime.undo()).undone];
    """) == [
        [{"ok": True, "undone": ["c1"]}, {"ok": False, "undone": [], "reason": "nothing"}],
        {"a": 0, "b": 0},
        ["c2"],
    ]


def test_step_of_an_unmounted_view_is_gone(scene):
    assert scene(f"""{FORM}
        const dispose = register(fields);
        await set("a", 1);
        dispose(); register(fields);
        return [runtime.undoable(), (await runtime.undo()).reason, form.a];
    """) == [[], "gone", 1]


@pytest.mark.parametrize("undo", ["() => { throw new Error('x'); }", "() => new Promise(() => {})"])
def test_failing_undo_is_reported_and_not_retried(scene, shared_tab, undo):
    assert scene(f"""
        register({{timeoutMs: 50, run: (_, ctx) => ctx.onUndo({undo})}});
        await call();
        return [(await runtime.undo()).reason, audit.at(-1).status, (await runtime.undo()).reason];
    """) == ["failed", "undo_failed", "nothing"]
    assert len(shared_tab.take_problems()) == 1


def test_action_that_finishes_after_its_deadline_can_still_be_undone(scene):
    assert scene("""
        let finish;
        register({timeoutMs: 10, run: (_, ctx) => new Promise((r) => (finish = r)).then(() => ctx.onUndo(() => runs.push("undone")))});
        const status = (await call()).status;
        await tick(10);
        finish();
        await tick(10);
        return [status, (await runtime.undo()).ok, runs];
    """) == ["timeout", True, ["undone"]]


def test_history_is_bounded_and_fires_on_change(scene):
    assert scene(f"""{FORM}
        register(fields);
        let changes = 0;
        runtime.observe({{onChange: () => changes++}});
        for (let n = 0; n < 120; n++) await set("a", n);
        await runtime.undo();
        return [runtime.undoable().length, changes];
    """) == [99, 121]


def test_prepare_words_the_question_and_gives_the_basis(scene):
    outcome = scene("""
        const draft = {asks: true, prompt: "Refund it?", undoable: false, basis: {version: 1}};
        register({prepare: async () => draft, run: (args, ctx) => ctx.basis});
        const first = call();
        const {prompt, undoable, answer} = await asked();
        answer(true);
        const {result} = await first, second = call(), again = await asked(2);
        draft.basis.version++;
        again.answer(true);
        return [prompt, undoable, result, brief(await second)];
    """)
    assert outcome == ["Refund it?", False, {"version": 1}, "declined stale false"]
