"""A long conversation opens at its end, and its earlier messages come as the reader scrolls."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from pagehand.assistant import ConversationRecord, Message

SCROLL_TO_TOP = """(scroller) => {
    scroller.scrollTop = 0;
    return scroller.querySelector(".bubble").getBoundingClientRect().top;
}"""


@pytest.fixture
def chat(shop, new_customer):
    messages = [
        Message(id=f"m{n}", role=("user", "assistant")[n % 2], content=f"Message {n}." + "\n\nMore." * (n % 3))
        for n in range(130)
    ]
    record = ConversationRecord(id="long", app_key="shop", user_id="ada", messages=messages)
    with ThreadPoolExecutor() as thread:  # Playwright holds this thread's event loop.
        thread.submit(asyncio.run, shop.conversations.save(record, expected_revision=None)).result()
    chat = new_customer("/orders?conversation=long")
    expect(chat.root.locator(".row")).to_have_count(50)
    expect(chat.root.get_by_text("Message 129.")).to_be_in_viewport()
    return chat


def test_the_reader_keeps_their_place_as_earlier_messages_come(shop, chat):
    for first, count in ((80, 100), (30, 130)):
        place = chat.scroller.evaluate(SCROLL_TO_TOP)
        expect(chat.root.locator(".row")).to_have_count(count)
        expect(chat.root.locator(".bubble").first).to_contain_text(f"Message {130 - count}.")
        assert chat.root.locator(".bubble", has_text=f"Message {first}.").bounding_box()["y"] == pytest.approx(
            place, abs=3
        )
    expect(chat.button("Show earlier messages")).to_be_hidden()
    assert [query["end"] for _, query in shop.requests if "end" in query] == [["80"], ["30"]]

    shop.script("The latest")
    chat.ask("One more")
    expect(chat.root.get_by_text("The latest")).to_be_in_viewport()
    expect(chat.root.locator(".row")).to_have_count(132)


def test_after_a_failure_only_the_button_asks_again(shop, chat):
    shop.refused.add("/conversations")
    chat.scroller.evaluate(SCROLL_TO_TOP)
    expect(chat.error).to_contain_text("could not be reached")
    shop.refused.clear()
    chat.scroller.evaluate("(scroller) => scroller.scrollTop = 5")
    chat.js("for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame)")
    assert sum("end" in query for _, query in shop.requests) == 1
    chat.button("Show earlier messages").press("Enter")
    expect(chat.root.locator(".row")).to_have_count(100)
    expect(chat.error).to_be_empty()
