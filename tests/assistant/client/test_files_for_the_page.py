"""Which files a page action gets, and what the model is told of them."""

import pytest

from pagehand.actions import ActionError
from pagehand.actions.calls.files import SentFile, conversation_files
from pagehand.page.fields.facts import FileField
from pagehand.page.fill.files import check_takes, find_file
from tests.assistant.support import call
from tests.page.controls import blank
from tests.support.files import PNG

UNREADABLE = {
    "letter.docx": b"PK\x03\x04\x14\0",
    "logo.svg": b"<svg/>",
    "photo.png": PNG + bytes(5_000_000),
    "broken.csv": b'a,b\n"1,2\n',
}


def take_files(tab):
    """Give the page a `fill_fields` that puts every file that it can get in the dict which this gives."""
    taken = {}

    async def run(args, ctx):
        files = conversation_files.get()
        taken.update({file.name: await files.read(file) for file in await files.all()})

    tab.runtime.register([{"name": "fill_fields", "run": run}])
    return taken


async def test_a_page_gets_any_kind_of_file_as_it_was_attached_and_the_model_its_name(host, tab):
    files, taken = UNREADABLE | {"old.csv": "a;b\r\né;2\r\n".encode("cp1252")}, take_files(tab)
    host.script(call("fill_fields"), "Given.")
    for name, data in files.items():
        assert await tab.chat.attach(name, data)
    causes = [each.unread for each in tab.state.attachments]
    assert ("limit of 5 MB" in causes[2], "never closed" in causes[3], causes[4]) == (True, True, None)
    await tab.say("Upload these")
    assert taken == files
    told = host.model.requests[0]
    assert all(f'"{name}". You cannot read it' in told.messages[0].content for name in UNREADABLE)
    assert (told.files, told.messages[0].attachments) == ({}, ())


async def test_it_gets_those_of_old_messages_and_none_that_is_unsent_or_of_another_conversation(host, new_tab):
    first = new_tab()
    host.script("One.", "Two.", "Three.", "Other.", call("fill_fields"), "Given.")
    await first.chat.attach("early.txt", b"early")
    for text in ("1", "2", "3"):
        await first.say(text)
    await first.chat.new_conversation()
    await first.chat.attach("other.txt", b"other")
    await first.say("Elsewhere")

    tab = await new_tab(page_size=2).open()
    taken = take_files(tab)
    assert not any(message.attachments for message in tab.state.messages)
    await tab.chat.send("Upload it")
    await tab.chat.attach("unsent.txt", b"unsent")
    await tab.chat.wait()
    assert taken == {"early.txt": b"early"}


async def test_a_model_that_takes_no_pictures_can_still_give_one(host, tab):
    host.script(call("fill_fields"), "Given.").model.takes_files = False
    taken = take_files(tab)
    await tab.chat.attach("b.png", PNG)
    await tab.say("Upload it")
    told = host.model.requests[0]
    assert ('"b.png"' in told.messages[0].content, told.files, taken) == (True, {}, {"b.png": PNG})


def test_files_that_share_a_name_are_told_apart_by_number():
    sent = [SentFile(str(place), name, "") for place, name in enumerate(["a.png", "e\u0301 1\u202fPM.png", "a.png"])]
    assert [find_file(name, sent).id for name in ("a.png (1)", "é 1 PM.png", "a.png (2)")] == ["0", "1", "2"]
    with pytest.raises(ActionError, match=r'from "a.png \(1\)" to "a.png \(2\)"'):
        find_file("a.png", sent)


@pytest.mark.parametrize(
    ("accept", "taken"),
    [
        ("", ["a.PNG", "b.jpg", "c.tar.gz", "d.csv", "pasted"]),
        ("pdf, ", ["a.PNG", "b.jpg", "c.tar.gz", "d.csv", "pasted"]),
        ("image/*", ["a.PNG", "b.jpg", "pasted"]),
        ("image/jpg", ["b.jpg"]),
        (".png,.TAR.GZ", ["a.PNG", "c.tar.gz"]),
        ("text/csv; charset=utf-8", ["d.csv"]),
    ],
)
def test_accept_is_read_as_a_browser_reads_it(accept, taken):
    for name in ("a.PNG", "b.jpg", "c.tar.gz", "d.csv", "pasted"):
        field, file = blank(FileField, accept=accept), SentFile("id", name, "image/png" if name == "pasted" else "")
        if name in taken:
            check_takes(field, [file])
        else:
            with pytest.raises(ActionError, match="accepts only"):
                check_takes(field, [file])
