"""What the panel shows of calls and replies, and what the user can do with them."""

import threading

from playwright.sync_api import expect

from tests.support.provider_server import Reply, chat_chunk, chat_reply

RENAME = chat_reply(calls=[("rename", {"to": "Plans"})])


def test_a_step_opens_and_stays_open_as_it_changes(chat, provider, use):
    provider.queue(RENAME, chat_reply("Renamed"))
    chat.ask("Rename it")
    chat.button("Allow").click()
    chat.answered("Renamed")
    step = chat.root.locator("[part=step]")
    expect(step).to_have_text("Rename to Plans done")
    use(step.locator("summary"))
    expect(step.locator("dt")).to_have_text(["Details", "To", "Duration"])
    expect(step.locator("dd").first).to_have_text("ToPlans")
    chat.button("Undo").click()
    chat.expect_steps("undone")
    expect(step.get_by_text("Details")).to_be_visible()
    expect(chat.reload().mount().root.locator("[part=undone]")).to_have_text("Undid 1 change.Rename to Plans")


def test_a_step_that_did_not_run_says_why_in_the_users_words(chat, provider):
    provider.queue(chat_reply(calls=[("fly", {})]), chat_reply(calls=[("rename", "[1]")]), RENAME, chat_reply("Fine"))
    chat.ask("Rename it")
    expect(chat.card).to_be_visible()
    chat.ask("No, wait")
    chat.answered("Fine")
    outcomes = ["not possible here", "not run, as its values were not accepted", "not run, as you wrote again"]
    expect(chat.root.locator(".outcome")).to_have_text(outcomes)
    expect(chat.root).not_to_contain_text("Nothing ran")


def test_a_site_draws_its_own_view_of_one_actions_steps_and_card(panel_page, provider):
    provider.queue(chat_reply(calls=[("fly", {})]), RENAME, chat_reply("Renamed"))
    chat = panel_page().mount("""
        renderStep: (step) => step.name === "rename" && `${step.args.to} is ${step.status}`,
        renderCard: (question) => Object.assign(document.createElement("mark"), {textContent: question.preview[0].after})""")
    chat.ask("Rename it")
    expect(chat.page.locator("mark")).to_have_text("Plans")
    expect(chat.card).to_contain_text("Rename it to Plans?")
    expect(chat.card.locator(".changes")).to_have_count(0)
    chat.button("Allow").click()
    expect(chat.page.get_by_text("Plans is ok")).to_be_visible()
    expect(chat.root.locator("[part=step]").first).to_contain_text("not possible here")
    chat.answered("Renamed")
    chat.button("New conversation").click()
    chat.page.wait_for_function("() => panel.element.childElementCount === 0")


def test_a_no_can_carry_a_reason(chat, provider):
    provider.queue(RENAME, chat_reply("I will ask Sam"))
    chat.ask("Rename it")
    chat.button("Decline with a reason").press("Enter")
    expect(chat.button("Allow")).to_have_count(0)
    chat.page.keyboard.press("Escape")
    expect(chat.button("Decline with a reason")).to_be_focused()
    chat.page.keyboard.press("Enter")
    chat.page.keyboard.type("Sam owns that title")
    chat.page.keyboard.press("Enter")
    chat.answered("I will ask Sam")
    chat.expect_steps("declined")
    assert "Sam owns that title" in provider.requests[-1].json["messages"][-1]["content"]
    expect(chat.input).to_be_focused()
    expect(chat.root.locator("[part=answer]")).to_have_text("You: Sam owns that title")


def test_reasoning_is_folded_and_stays_as_the_reader_left_it(chat, provider):
    go_on = threading.Event()
    thoughts = [chat_chunk({"reasoning_content": piece}) for piece in ("First <b>this</b>", ", then that.")]
    provider.queue(Reply([thoughts[0], go_on, thoughts[1], *chat_reply("Done").chunks]))
    chat.ask("Think")
    text = chat.root.locator("[part=reasoning] p")
    expect(text).to_have_text("First <b>this</b>")
    expect(text).to_be_hidden()
    chat.root.get_by_text("Reasoning").press("Enter")
    go_on.set()
    chat.answered("Done")
    expect(text).to_have_text("First <b>this</b>, then that.")
    expect(text).to_be_visible()
    expect(chat.reload().mount().root.locator("[part=reasoning] p")).to_have_text("First <b>this</b>, then that.")


def test_a_reply_and_its_code_can_be_copied(chat, provider, use):
    reply = "Run **this**:\n\n```sh\nls <dir>\n```"
    provider.queue(chat_reply(reply))
    chat.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    chat.js("await navigator.clipboard.writeText('')")
    chat.ask("How?")
    for name, text in (("Copy", reply), ("Copy the code", "ls <dir>")):
        use(chat.button(name))
        chat.page.wait_for_function("async (text) => await navigator.clipboard.readText() === text", arg=text)
        assert chat.js("return navigator.clipboard.readText()") == text

    # A page that is not secure has no clipboard.
    chat.js("""
        const clipboard = Object.getOwnPropertyDescriptor(Navigator.prototype, "clipboard");
        testEnded.addEventListener("abort", () => Object.defineProperty(Navigator.prototype, "clipboard", clipboard));
        delete Navigator.prototype.clipboard""")
    use(chat.button("Copy the code"))
    assert chat.js("await new Promise(setTimeout); return String(getSelection()).trim()") == "ls <dir>"


def test_a_suggestion_starts_a_long_action_that_shows_its_progress(chat, provider):
    provider.queue(chat_reply(calls=[("work", {})]), chat_reply("Done"))
    chat.js("""
        const run = (_, ctx) => (window.ctx = ctx, new Promise((resolve) => window.finish = resolve));
        runtime.register([{name: "work", run}], {title: "Home", suggestions: ["Say hello"]})""")
    expect(chat.button("Say hello")).to_be_visible()
    chat.js("runtime.register([], {title: 'Jobs', suggestions: [{label: 'Work', message: 'Do the work'}]})")
    chat.button("Work").press("Enter")
    expect(chat.root.locator(".user .bubble")).to_have_text("Do the work")
    expect(chat.input).to_be_focused()

    chat.page.wait_for_function("() => window.finish")
    chat.js("ctx.progress('1 of 4', 0.25)")
    expect(chat.root.get_by_role("progressbar")).to_have_attribute("value", "0.25")
    expect(chat.root.locator("[part=progress]")).to_have_text("1 of 4")
    chat.js("finish()")
    chat.answered("Done")
    expect(chat.root.locator("[part=progress]")).to_have_count(0)
