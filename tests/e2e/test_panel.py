"""The panel's controls, failures and options. Every page here has a strict CSP."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.provider_server import Reply, chat_reply, error_reply

RENAME = chat_reply(calls=[("rename", {"to": "Plans"})])


def test_a_reply_streams_and_its_usage_shows(chat, provider):
    go_on = threading.Event()
    reply = chat_reply("Hello there, visitor", usage=(1200, 7))
    provider.queue(reply.cut(2, "end").then(go_on, *reply.chunks[2:]))
    expect(chat.root).to_contain_text("Ask for something")
    chat.ask("Hi")
    expect(chat.replies).to_have_text("Hello")
    expect(chat.root.get_by_role("log")).to_have_attribute("aria-busy", "true")
    go_on.set()
    chat.answered("Hello there, visitor")
    expect(chat.replies).to_have_count(1)
    expect(chat.root.locator(".usage")).to_have_text("1,200 tokens in, 7 out")
    expect(chat.root.get_by_text("Ask for something")).to_be_hidden()


def test_stop_keeps_the_text_so_far(chat, provider):
    provider.queue(chat_reply("Hello there").cut(2, "stall"))
    chat.ask("Hi")
    expect(chat.replies).to_have_text("Hello")
    chat.input.fill("meanwhile")
    chat.input.press("Enter")
    expect(chat.root.locator(".queued")).to_contain_text("meanwhile")
    chat.button("Stop").click()
    expect(chat.root).to_contain_text("This reply was cut short.")
    expect(chat.replies).to_have_text("Hello")
    expect(chat.input).to_have_value("meanwhile")


def test_typing_instead_of_answering_closes_the_card(chat, provider):
    provider.queue(RENAME, chat_reply("Fine"))
    chat.ask("Rename it")
    expect(chat.card).to_contain_text("Before: ConsoleAfter: Plans")
    chat.ask("yes")
    chat.answered("Fine")
    expect(chat.card).to_have_count(0)
    chat.expect_steps("not_run")
    expect(chat.replies).to_have_count(1)
    assert chat.js("return ran") == []


def test_a_tall_card_is_shown_from_its_top(chat, provider):
    provider.queue(chat_reply(calls=[("rename", {"to": "many words " * 60})]), chat_reply("Renamed. " * 200 + "End"))
    chat.ask("Rename it")
    expect(chat.card.locator(".title")).to_be_in_viewport()
    expect(chat.card.get_by_text("Details")).not_to_be_in_viewport()
    expect(chat.button("Allow")).to_be_in_viewport(ratio=1)
    expect(chat.button("Jump to latest")).to_be_hidden()
    chat.button("Allow").click()
    expect(chat.button("Undo")).to_be_in_viewport()


def test_a_double_click_answers_one_question_only(chat, provider):
    provider.queue(chat_reply(calls=[("rename", {"to": "A"}), ("rename", {"to": "B"})]))
    chat.ask("Rename it twice")
    chat.button("Allow").click()
    expect(chat.card).to_contain_text("Rename it to B?")
    chat.button("Allow").dispatch_event("click", {"detail": 2})
    chat.frames()
    expect(chat.card).to_contain_text("Rename it to B?")
    assert chat.js("return ran") == ["A"]


def test_a_question_can_be_answered_above_the_pages_own_modal(panel_page, provider):
    chat = panel_page("<dialog><input aria-label=Field></dialog>").mount()
    provider.queue(RENAME, chat_reply("Renamed"))
    chat.js("document.querySelector('dialog').showModal(); await panel.send('Rename it')")
    chat.page.get_by_role("alertdialog").get_by_role("button", name="Allow", exact=True).click()
    expect(chat.replies).to_have_text("Renamed")
    assert chat.js("return ran") == ["Plans"]


def test_enter_sends_unless_it_ends_a_composition(chat, provider):
    provider.queue(chat_reply("はい"))
    chat.input.focus()
    ime = chat.page.context.new_cdp_session(chat.page)
    ime.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    ime.send("Input.insertText", {"text": "日本"})
    # Safari's order: the composition has ended before its Enter arrives.
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    chat.page.keyboard.press("Shift+Enter")
    chat.page.keyboard.insert_text("語")
    assert chat.js("return panel.getState().status") == "idle"
    chat.page.keyboard.press("Enter")
    chat.answered("はい")
    assert [message["content"] for message in chat.js("return panel.getState().messages")] == ["日本\n語", "はい"]


def test_the_host_and_the_panel_leave_each_other_alone(panel_page, shared_site):
    shared_site.file(
        "host.css", "button, textarea, p, div {background: red !important; color: red} * {font-size: 40px}"
    )
    shared_site.file("elements.css", ":not(:defined) {visibility: hidden !important}")
    chat = panel_page('<link rel="stylesheet" href="/host.css"><link rel="stylesheet" href="/elements.css">').mount()
    expect(chat.input).to_be_visible()
    chat.js("addEventListener('keydown', (event) => event.key === '/' && event.preventDefault(), {signal: testEnded})")
    chat.input.press_sequentially("a/b")
    expect(chat.input).to_have_value("a/b")
    expect(chat.input).to_have_css("font-size", "14px")
    assert chat.js("return [document.styleSheets.length, document.adoptedStyleSheets.length]") == [3, 0]
    chat.js("document.body.style.setProperty('--pagehand-accent', 'rgb(1, 2, 3)')")
    chat.page.mouse.move(900, 700)
    expect(chat.button("Send")).to_have_css("background-color", "rgb(1, 2, 3)")


def test_a_failed_request_is_named_and_can_be_retried(chat, provider, use):
    # After its three tries, the turn sends one more, to see whether it is the message that is refused.
    provider.queue(*[error_reply(500, "<b>down</b>", {"Retry-After": "0"})] * 4, chat_reply("Back"))
    chat.ask("Hi")
    chat.input.fill("and then")
    expect(chat.error).to_contain_text("500")
    expect(chat.root.locator(".user .bubble")).to_have_text("Hi")
    use(chat.button("Retry"))
    chat.answered("Back")
    expect(chat.error).to_be_empty()
    expect(chat.input).to_have_value("and then")
    assert all("500" in problem for problem in chat.tab.take_problems())


def test_a_retry_and_a_long_wait_are_shown_and_the_text_so_far_stays(panel_page, provider):
    chat, drop, go_on = panel_page(), threading.Event(), threading.Event()
    provider.queue(chat_reply("Hello there").cut(2, "drop").then(drop), Reply([go_on, *chat_reply("Anew").chunks]))
    provider.queue(Reply(ending="stall"))
    chat.mount().ask("Hi")
    expect(chat.replies).to_have_text("Hello")
    drop.set()
    words = chat.root.locator("[part=waiting]")
    expect(words).to_contain_text("Trying again (attempt 2).")
    expect(chat.replies).to_have_text("Hello")
    go_on.set()
    chat.answered("Anew")
    expect(words).to_be_empty()

    chat.tab.py("from pagehand.browser.panel.transcript import activity; activity.SLOW_SECONDS = 0.1")
    chat.ask("And now?")
    expect(words).to_have_text("Still waiting for an answer.")
    chat.button("Stop").click()
    expect(words).to_be_empty()
    assert all("Failed to load" in problem or "completions" in problem for problem in chat.tab.take_problems())


def test_a_refusal_is_marked_and_has_no_empty_bubble(chat, provider):
    provider.queue(chat_reply(finish="content_filter"))
    chat.ask("Hi")
    expect(chat.root.get_by_role("log")).to_contain_text("The model declined to go on.")
    expect(chat.replies).to_have_count(0)


def test_a_context_that_names_another_user_takes_the_draft_away(panel_page):
    chat = panel_page().mount("context: () => connection.context")
    chat.input.fill("Mine")
    chat.input.blur()
    chat.js("connection.context.identity.userId = 'u2'")
    chat.input.focus()
    expect(chat.input).to_have_value("")


def test_an_exhausted_budget_is_named(panel_page, provider):
    chat = panel_page().mount("budget: {maxRequests: 1, maxOutputTokens: 9000}")
    provider.queue(RENAME, chat_reply("Carrying on"))
    chat.ask("Rename it")
    chat.input.fill("go on")
    chat.button("Allow").click()
    expect(chat.error).to_have_text("The assistant reached its limit for this request. Send another message to go on.")
    expect(chat.root.locator(".user .bubble")).to_have_text("Rename it")
    chat.input.press("Enter")
    chat.answered("Carrying on")


def test_a_server_that_cannot_be_reached_keeps_the_text_for_its_page(panel_page):
    chat = panel_page()
    chat.js("await api.mountAssistant('#chat', {endpoint: '/assistant', conversationId: 'c1'})")
    chat.page.route("**/assistant/**", lambda route: route.abort())
    chat.say("Keep me")
    expect(chat.error).to_have_text("The assistant could not be reached. Check your connection and try again.")
    expect(chat.input).to_have_value("Keep me")
    chat.reload().js("await api.mountAssistant('#chat', {endpoint: '/assistant'})")
    expect(chat.error).to_contain_text("could not be reached")
    expect(chat.button("Retry")).to_be_visible()
    expect(chat.input).to_have_value("")  # Nobody could say who wrote it, and another user may be here now.
    assert all("Failed to load resource" in problem for problem in chat.tab.take_problems())


def test_a_panel_that_cannot_be_loaded_says_so_and_keeps_the_text(chat):
    chat.input.fill("Keep me")
    chat.page.route(f"**{chat.site.asset('engine_python')}", lambda route: route.abort())
    refusal = chat.reload().js("return api.mountAssistant('#chat', connection).catch((error) => error.message)")
    assert "engine_python-" in refusal
    expect(chat.page.get_by_role("alert")).to_have_text("The assistant could not be loaded.")
    expect(chat.page.get_by_role("button", name="Reload the page")).to_be_visible()
    chat.page.unroute_all()
    chat.mount()
    expect(chat.input).to_have_value("Keep me")
    expect(chat.page.get_by_text("could not be loaded")).to_have_count(0)
    assert all("Failed to load resource" in problem for problem in chat.tab.take_problems())


def test_past_conversations_are_listed_opened_and_deleted(chat, provider, use):
    provider.queue(chat_reply("One"), chat_reply("Two"))
    chat.ask("First")
    chat.answered("One")
    use(chat.button("New conversation"))
    expect(chat.replies).to_have_count(0)
    chat.input.fill("Second")
    use(chat.button("Send"))
    chat.answered("Two")
    use(chat.button("Past conversations"))
    expect(chat.root.locator(".choose > bdi")).to_have_text(["Second", "First"])
    use(chat.root.locator(".choose").last)
    expect(chat.replies).to_have_text("One")
    expect(chat.reload().mount().replies).to_have_text("One")

    use(chat.button("Past conversations"))
    use(chat.button("Delete: First"))
    use(chat.button("Delete for good"))
    expect(chat.root.locator(".choose > bdi")).to_have_text(["Second"])
    use(chat.button("Past conversations"))
    expect(chat.replies).to_have_count(0)


def test_escape_closes_the_history_and_nothing_around_it(chat):
    chat.js("""
        window.escapes = 0;
        document.addEventListener("keydown", (event) => escapes += event.key === "Escape", {signal: testEnded})""")
    chat.button("Past conversations").click()
    expect(chat.input).to_be_hidden()
    chat.root.locator(".history").click()
    chat.page.keyboard.press("Escape")
    expect(chat.input).to_be_visible()
    expect(chat.button("Past conversations")).to_be_focused()
    assert chat.js("return escapes") == 0


def test_a_held_enter_or_a_double_click_presses_one_thing(chat, provider):
    def hold_enter(button, until):
        button.focus()
        chat.page.keyboard.down("Enter")
        expect(until).to_be_visible()
        for _ in range(3):
            chat.page.keyboard.down("Enter")
        chat.page.keyboard.up("Enter")

    provider.queue(RENAME, chat_reply("Renamed"))
    chat.ask("Rename it")
    chat.input.fill("A draft")
    hold_enter(chat.button("Allow"), until=chat.button("Undo"))
    assert chat.js("await panel.wait(); return panel.getState().messages.at(-1).content") == "Renamed"
    expect(chat.input).to_have_value("A draft")

    for press in (lambda bin: hold_enter(bin, until=chat.button("Delete for good")), lambda bin: bin.dblclick()):
        chat.button("Past conversations").click()
        press(chat.button("Delete: Rename it"))
        assert len(chat.js("return panel.conversations()")) == 1
        expect(chat.button("Delete for good")).to_be_visible()
        chat.page.keyboard.press("Escape")


def test_labels_slots_and_a_message_renderer(panel_page, provider):
    provider.queue(chat_reply("Bonjour"))
    chat = panel_page().mount("""
        labels: {placeholder: "Demandez", newConversation: "<i>Nouvelle</i>"}, header: "Aide", composer: "Astuce",
        emptyState: Object.assign(document.createElement("em"), {textContent: "Rien"}),
        renderMessage: (message) => message.role === "assistant"
            && Object.assign(document.createElement("mark"), {textContent: message.content})""")
    for text in ("Aide", "Astuce", "Rien"):
        expect(chat.page.get_by_text(text)).to_be_visible()
    expect(chat.button("<i>Nouvelle</i>")).to_be_visible()
    expect(chat.input).to_have_accessible_name("Demandez")
    chat.ask("Salut")
    expect(chat.page.locator("mark")).to_have_text("Bonjour")
    expect(chat.root.locator(".bubble")).to_have_text("Salut")
    chat.button("<i>Nouvelle</i>").click()
    expect(chat.page.locator("mark")).to_have_count(0)


def test_parts_share_a_headless_controller(panel_page, provider):
    provider.queue(RENAME, chat_reply("Renamed"))
    chat = panel_page('<footer id="foot"></footer>')
    chat.js("""
        window.controller = await api.createAssistant(connection);
        window.statuses = new Set();
        controller.subscribe((state) => statuses.add(state.status));
        await api.mountAssistant("#chat", {controller, part: "messages"});
        await api.mountAssistant("#foot", {controller, part: "composer"});
        const frame = await api.mountAssistant("#foot", {controller, part: "surface"});
        frame.element.append("My own content")""")
    expect(chat.page.get_by_text("My own content")).to_be_visible()
    expect(chat.page.locator("#chat").get_by_role("textbox")).to_have_count(0)
    chat.ask("Rename it")
    chat.page.wait_for_function("() => statuses.has('waiting')")
    state = chat.js("""
        await controller.decide(controller.getState().questions[0].id, "approve");
        await controller.wait();
        return controller.getState()""")
    assert [step["label"] for step in state["undoableSteps"]] == ["Rename to Plans"]
    expect(chat.page.locator("#chat .assistant .bubble")).to_have_text("Renamed")


def test_a_disposed_panel_leaves_nothing_behind(panel_page, provider):
    chat = panel_page().reload()  # What earlier tests left could otherwise be collected between the two counts.
    count = "__import__('pagehand.browser._ffi.bridge').browser._ffi.bridge.live_handles()"
    provider.queue(chat_reply("Stored"))
    chat.mount().ask("Hi")
    chat.answered("Stored")
    chat.js("panel.dispose()")
    before = chat.tab.py(count)
    for _ in range(5):
        chat.mount().js("await panel.wait(); panel.dispose()")
    chat.frames()
    expect(chat.root).to_have_count(0)
    assert chat.tab.py(count) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("{}", "exactly one of endpoint, model and agui"),
        ("{...connection, endpoint: '/a'}", "exactly one of"),
        ("{model: connection.model}", "needs a context"),
        ("{endpiont: '/a'}", "endpiont"),
        ("{...connection, model: {...connection.model, apiKey: 'k'}}", "apiKey"),
        ("{...connection, context: {}}", "appKey"),
        ("{...connection, budget: {maxRequests: 2}}", "both maxRequests and maxOutputTokens"),
        ("{...connection, followOutput: 'often'}", "always, when-at-bottom, never"),
        ("{...connection, labels: {sned: 'x'}}", "sned"),
        ("{...connection, runtime: {}}", "Expected a runtime"),
        ("{controller: {}}", "createAssistant"),
    ],
)
def test_bad_options_are_refused_by_name(panel_page, options, cause):
    outcome = panel_page().js(f"""
        const message = await api.mountAssistant("body", {options}).then(() => "mounted", (error) => error.message);
        return [message, document.querySelectorAll("pagehand-assistant").length]""")
    assert cause in outcome[0]
    assert outcome[1] == 0
