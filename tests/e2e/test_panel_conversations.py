"""Drafts, queued messages and the history: nothing that the user wrote is lost, and nothing ends unannounced."""

import json
import threading

from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.provider_server import Reply, chat_reply

RENAME = chat_reply(calls=[("rename", {"to": "Plans"})])


def start(chat, provider, *titles):
    """Leaves the last of these conversations open."""
    for title in titles:
        chat.button("New conversation").click()
        expect(chat.replies).to_have_count(0)
        provider.queue(chat_reply(f"About {title}"))
        chat.ask(title)
        chat.answered(f"About {title}")


def choose(chat, title):
    chat.button("Past conversations").click()
    chat.root.locator(".choose", has_text=title).click()


def test_each_conversation_has_a_draft_of_its_own(chat, provider):
    start(chat, provider, "First", "Second")
    chat.input.fill("for the second")
    choose(chat, "First")
    expect(chat.input).to_have_value("")
    chat.input.fill("for the first")
    chat.button("New conversation").click()
    expect(chat.input).to_have_value("")
    chat.input.fill("for a new one")
    expect(chat.reload().mount().input).to_have_value("for a new one")
    for title in ("Second", "First"):
        choose(chat, title)
        expect(chat.input).to_have_value(f"for the {title.lower()}")

    chat.button("Past conversations").click()
    chat.button("Delete: First").click()
    chat.button("Delete for good").click()
    expect(chat.root.locator(".choose")).to_have_count(1)
    chat.page.keyboard.press("Escape")
    expect(chat.input).to_have_value("for a new one")
    assert "for the first" not in chat.js("return JSON.stringify(sessionStorage)")


def test_leaving_an_open_card_or_a_running_turn_asks_first(chat, provider):
    start(chat, provider, "First")
    provider.queue(RENAME, chat_reply("Renaming").cut(2, "stall"))
    chat.ask("Rename it")
    expect(chat.card).to_be_visible()
    chat.button("New conversation").press("Enter")
    expect(chat.root.get_by_role("alertdialog")).to_contain_text("Leaving stops it")
    expect(chat.button("Stay")).to_be_focused()
    chat.page.keyboard.press("Escape")
    expect(chat.button("New conversation")).to_be_focused()

    chat.button("Allow").click()
    expect(chat.replies.last).to_have_text("Renam")
    chat.button("New conversation").click()
    chat.button("Leave anyway").click()
    expect(chat.replies).to_have_count(0)
    assert provider.client_left.wait(30)


def test_a_message_sent_in_a_running_turn_waits_for_its_end(chat, provider):
    go_on, queued = threading.Event(), chat.root.locator("[part=queued]")
    provider.queue(Reply([go_on, *RENAME.chunks]), chat_reply("Renamed"), chat_reply("Both heard"))
    chat.ask("Rename it")
    chat.input.fill("Oops")
    chat.input.press("Enter")
    chat.button("Take back").click()
    expect(chat.input).to_have_value("Oops")
    for text in ("Then save", "And close"):
        chat.input.fill(text)
        chat.button("Send when this is done").click()
    expect(queued).to_have_text("Waiting to be sentThen save\nAnd close")
    chat.input.fill("Still typing")

    go_on.set()
    expect(chat.card).to_be_visible()
    expect(chat.reload().mount().card).to_be_visible()
    expect(queued).to_contain_text("Then save")
    chat.button("Allow").click()
    chat.answered("Both heard")
    expect(chat.root.locator(".user .bubble")).to_have_text(["Rename it", "Then save\nAnd close"])
    expect(queued).to_be_hidden()
    expect(chat.input).to_have_value("Still typing")


def test_the_history_can_be_searched_and_renamed(chat, provider):
    start(chat, provider, "Café in Lyon", "Orders of May")
    chat.button("Past conversations").click()
    search, titles = chat.root.get_by_role("searchbox"), chat.root.locator(".choose > bdi")
    search.fill("lyon CAFE")
    expect(titles).to_have_text(["Café in Lyon"])
    search.fill("June")
    expect(chat.root).to_contain_text("No conversation has those words.")
    search.press("Escape")
    chat.button("Past conversations").click()
    expect(titles).to_have_count(2)

    for key, expected in (("Escape", "Orders of May"), ("Enter", "<b>June</b>")):
        chat.button("Rename: Orders of May").press("Enter")
        chat.page.keyboard.type("<b>June</b>")
        chat.page.keyboard.press(key)
        expect(chat.root.locator(".choose:focus > bdi")).to_have_text(expected)


STORE_MANY = """
import js
from pagehand.assistant import ConversationRecord, Message
from pagehand.browser._adapters.indexeddb import IndexedDbDatabase

database = IndexedDbDatabase()
for n in range(230):
    said = [Message(id="m", role="assistant", content="It is in <b>Besançon</b>" if n == 0 else "Elsewhere")]
    owner = {"app_key": js.connection.context.appKey, "user_id": "u1"}
    record = ConversationRecord(id=f"c{n}", title=f"Talk {n}", messages=said, updated_at=f"{1800 + n}-01-01T00:00:00.000Z", **owner)
    await database.conversations.save(record, expected_revision=None)
database.close()
"""


def test_the_oldest_of_hundreds_is_found_by_its_text_or_by_asking_for_more(chat):
    chat.js("await api.runPython(arg)", STORE_MANY)
    chat.button("Past conversations").click()
    entries = chat.root.locator(".choose")
    expect(entries).to_have_count(200)
    chat.button("Show more conversations").press("Enter")
    expect(entries).to_have_count(230)
    expect(entries.nth(200)).to_be_focused()

    chat.root.get_by_role("searchbox").fill("besancon")
    expect(entries).to_contain_text(["Talk 0It is in <b>Besançon</b>"])
    expect(chat.root.locator(".no-history")).to_have_text("")
    assert (entries.count(), violations(chat.page, "pagehand-assistant")) == (1, [])
    chat.page.keyboard.press("Tab")
    chat.page.keyboard.press("Enter")
    chat.answered("Besançon")


def test_the_bin_only_offers_to_delete_while_a_turn_runs_too(chat, provider):
    start(chat, provider, "First", "Second")
    provider.queue(RENAME)
    chat.ask("Rename it")
    expect(chat.card).to_be_visible()
    chat.button("Past conversations").click()
    chat.button("Delete: First").click()
    expect(chat.button("Delete for good")).to_be_visible()
    assert len(chat.js("return panel.conversations()")) == 2


def test_the_warning_about_leaving_goes_when_the_turn_has_finished(chat, provider):
    provider.queue(Reply([go_on := threading.Event(), *chat_reply("Finished").chunks]))
    chat.ask("Go")
    chat.button("New conversation").click()
    expect(warning := chat.root.get_by_role("alertdialog")).to_be_visible()
    go_on.set()
    chat.answered("Finished")
    expect(warning).to_be_hidden()
    expect(chat.button("New conversation")).to_be_focused()


def test_with_an_agent_and_no_user_id_nothing_outlives_the_page(panel_page):
    agent = "model: undefined, context: undefined, agui: {url: '/nameless-agent'}"
    ids = {"threadId": "t", "runId": "r"}
    reply = {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "Noted"}
    events = [{"type": "RUN_STARTED", **ids}, reply, {"type": "RUN_FINISHED", **ids}]
    body, chat = "".join(f"data: {json.dumps(event)}\n\n" for event in events), panel_page()
    chat.page.route(
        "**/nameless-agent", lambda route: route.fulfill(body=body, content_type="text/event-stream"), times=1
    )
    chat.mount(agent).ask("My salary is")
    chat.answered("Noted")
    chat.input.fill("and my bonus")
    chat.reload().mount(agent)
    expect(chat.input).to_have_value("")
    assert chat.js("return await panel.conversations()") == []
