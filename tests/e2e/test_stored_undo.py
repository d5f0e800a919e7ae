"""A JavaScript action's stored reversal, through the panel and IndexedDB."""

from playwright.sync_api import expect

from tests.support.provider_server import chat_reply

ACTIONS = """
window.audit = [];
runtime.observe({onAudit: (event) => audit.push(`${event.action} ${event.status}`)});
runtime.register([
    {name: "retitle", label: "Retitle the note", run({to}, ctx) {
        ctx.undoWith("restore_title", {to: localStorage.title ?? "old"}, {expect: to});
        localStorage.title = to;
    }},
    {name: "restore_title", reversalOnly: true, currentState: () => localStorage.title, run({to}) { localStorage.title = to }},
]);
"""


def test_undo_after_a_reload_halts_at_an_edit_and_says_where_to_go(panel_page, provider):
    chat = panel_page()
    chat.js(f"history.replaceState(null, '', location.pathname); {ACTIONS}")
    provider.queue(chat_reply(calls=[("retitle", {"to": "new"})]), chat_reply("Done."))
    chat.mount().ask("Retitle it")
    chat.answered("Done.")
    home = chat.js("return location.pathname")

    chat.js("history.replaceState(null, '', '?other')")
    chat.reload().js(ACTIONS)
    chat.mount()
    expect(chat.root.locator(f'a[href$="{home}"]')).to_be_visible()

    chat.js("history.replaceState(null, '', arg); localStorage.title = 'mine'", home)
    chat.reload().js(ACTIONS)
    chat.mount().button("Undo").click()
    expect(chat.root).to_contain_text("was not undone")
    expect(chat.button("Skip this step")).to_be_visible()
    chat.js("localStorage.title = 'new'")
    chat.button("Undo").click()
    chat.expect_steps("undone")
    assert chat.js("return [localStorage.title, audit]") == [
        "old",
        ["restore_title undo_failed", "restore_title undone"],
    ]


def test_a_host_can_store_a_reversal_itself_and_no_caller_can_run_it(scene):
    assert scene("""
        let stored, title = "new";
        runtime.register([
            action({run: (args, ctx) => ctx.undoWith("back", {to: "old"}, {expect: "new", route: "/a"}), label: "Act"}),
            {name: "back", reversalOnly: true, currentState: async () => title, run: ({to}) => void (title = to)},
        ]);
        await call({}, {onReversal: (reversal) => (stored = reversal)});
        const refused = [brief(await runtime.execute({name: "back"})), runtime.list().length, runtime.label({name: "act"})];
        const held = await runtime.reverse("c1", stored, {beforeRun: () => false});
        return [stored.route, refused, held.reason, await runtime.reverse("c1", stored), title];
    """) == ["/a", ["unsupported false", 1, "Act"], "nothing", {"ok": True, "undone": ["c1"]}, "old"]
