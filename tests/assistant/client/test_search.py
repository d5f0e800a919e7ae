"""A search finds every conversation of the user's that holds its words, and nobody else's."""

from types import SimpleNamespace

import pytest

from pagehand.assistant import AssistantError, Attachment, ConversationRecord, Message
from pagehand.assistant.protocol.errors import damaged, storage_failure
from pagehand.assistant.protocol.search import search_records
from tests.assistant.tab import Flaky


def record(number, *said, title=None, user="user-1"):
    messages = [
        each if isinstance(each, Message) else Message(id=f"m{n}", role=("user", "assistant")[n % 2], content=each)
        for n, each in enumerate(said)
    ]
    fields = {"app_key": "operator", "user_id": user, "updated_at": f"{2000 + number}-01-01T00:00:00.000Z"}
    return ConversationRecord(id=f"c{number}", title=title or f"Talk {number}", messages=messages, **fields)


async def store(host, *records):
    for each in records:
        await host.storage.save(each, expected_revision=None)


async def found(tab, text):
    return [(each.id, each.excerpt) for each in await tab.chat.search(text)]


def without_search(backend):
    return SimpleNamespace(conversations=backend.conversations, load=backend.load)


@pytest.mark.parametrize("wrap", [lambda same: same, without_search], ids=["ours", "a host's own backend"])
async def test_the_oldest_of_many_is_found_by_its_text(host, new_tab, wrap):
    await store(host, record(0, "Where is it?", "At the Café in Lyon."), record(1, "Hi", title="Lyon cafe"))
    await store(host, *(record(n, "Hello", "Nothing from Lyon") for n in range(2, 260)))
    await store(host, record(300, "My café in Lyon", user="user-2"))
    assert await found(new_tab(wrap), "lyon CAFE") == [("c1", ""), ("c0", "At the Café in Lyon.")]


PRICES = Attachment(id="f1", name="Prices.csv", media_type="text/plain", size=1)


@pytest.mark.parametrize(
    ("said", "text", "excerpt"),
    [
        (["One", "Two"], "two talk one", "One"),
        (["One"], "one three", None),
        (["Große Straße"], "STRASSE", "Große Straße"),
        (["请删除旧订单。"], "订单", "请删除旧订单。"),
        (["100% _sure_"], "0% _", "100% _sure_"),
        (["ß" * 100 + " the\n\nword " + "x" * 200], "word", f"…the word {'x' * 110}…"),
        ([Message(id="m", role="user", content="", attachments=(PRICES,))], "prices", "Prices.csv"),
        ([Message(id="m", role="tool", content="button Save")], "save", None),
    ],
)
async def test_what_matches(said, text, excerpt):
    async def load(_):
        return record(0, *said)

    assert (await search_records(load, text, ["c0"])).get("c0") == excerpt


async def test_a_damaged_record_hides_no_other_and_a_store_that_is_away_is_no_empty_result(host, tab):
    await store(host, record(0, "needle"), record(1, "needle"))
    load, failure = host.storage.load, damaged(ValueError("cut"))

    async def load_badly(owner, conversation_id):
        if conversation_id == "c1":
            raise failure
        return await load(owner, conversation_id)

    host.storage.load = load_badly
    assert await found(tab, "needle") == [("c0", "needle")]
    failure = storage_failure("unavailable")
    assert (await tab.chat.search("needle"), tab.state.error.code) == (None, "ASSISTANT_STORAGE")


async def test_one_request_has_limits(host, new_tab):
    tab = new_tab(Flaky)
    assert (await tab.chat.search("x" * 201), "at most 200" in tab.state.error.message) == (None, True)
    with pytest.raises(AssistantError, match="50 ids"):
        await tab.chat._backend.search("x", ["c1"] * 51)
