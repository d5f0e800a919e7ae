"""Attached files, from the controller to the model, in this process and through the server."""

import asyncio

import pytest

from pagehand.assistant.client import Tab as Memory
from tests.support.files import NOTE, PDF, PNG, as_base64
from tests.support.stand_ins import Claude, Groq, OpenAi


async def stored_names(host):
    return sorted(each.attachment.name for each in await host.files.list(host.context.owner))


async def test_files_go_with_the_next_message_apart_from_the_record_and_are_deleted_with_it(host, new_tab):
    memory = Memory()
    chat = new_tab(tab=memory).chat
    for name, data in (("a.txt", NOTE.encode("utf-16")), ("b.png", PNG), ("c.pdf", PDF)):
        assert await chat.attach(name, data)
    await chat.detach(chat.state.attachments[2].id)
    chat.dispose()

    tab = new_tab(tab=memory)
    host.script("Read.", "Again.")
    await tab.say("")
    await tab.say("Once more")
    text, image = tab.state.messages[0].attachments
    sent = host.model.requests[1]
    assert (NOTE in sent.messages[0].content, sent.messages[0].attachments, sent.files[image.id]) == (
        True,
        (image,),
        PNG,
    )
    assert (tab.state.attachments, tab.state.messages[2].attachments) == ([], ())
    assert await tab.chat.read_attachment(text.id) == NOTE.encode()
    assert await tab.chat.read_attachment(text.original_id) == NOTE.encode("utf-16")
    record = await host.record()
    assert (record.title, "Zoë" in str(record.to_json())) == ("a.txt, b.png", False)
    assert await stored_names(host) == ["a.txt", "a.txt", "b.png"]
    await tab.chat.delete("c1")
    assert await stored_names(host) == []


async def test_a_message_waits_for_its_upload_and_is_not_sent_without_it(host, tab):
    host.script("Read.")
    tab.chat.attach("logo.png", b"<svg/>")
    assert not await tab.chat.send("Use this")
    assert ("HTML and SVG" in tab.state.attachment_error, await host.record()) == (True, None)
    await tab.chat.wait()
    tab.chat.attach("logo.png", PNG)
    await tab.say("Use this")
    assert ([each.name for each in tab.state.messages[0].attachments], tab.state.attachment_error) == (
        ["logo.png"],
        None,
    )


async def test_the_limits_on_count_size_and_quota(host, connect):
    tab = (await connect(attachment_quota_bytes=1000))()
    assert not await tab.chat.attach("huge.pdf", (10**10, pytest.fail))
    assert "limit of 20 MB" in tab.state.attachment_error
    together = [tab.chat.attach(f"{number}.txt", b"x") for number in range(6)]
    assert [await each for each in together] == [True] * 5 + [False]
    assert "at most 5 files" in tab.state.attachment_error
    await tab.chat.open("c2")
    assert not await tab.chat.attach("big.txt", b"x" * 996)
    assert ("reached the limit" in tab.state.attachment_error, len(await stored_names(host))) == (True, 5)


async def test_an_upload_that_is_never_sent_expires(host, tab):
    host.script("Read.")
    await tab.chat.attach("sent.txt", b"x")
    await tab.say("Go")
    await tab.chat.attach("unsent.txt", b"x")
    await host.files.delete_expired("9999")
    assert await stored_names(host) == ["sent.txt"]
    assert not await tab.chat.send("Go")
    assert "no longer stored" in tab.state.error.message


async def test_an_adapter_that_knows_no_files_gets_text_and_its_users_a_plain_refusal(host, tab):
    host.script("Read.").model.takes_files = False
    await tab.chat.attach("a.txt", NOTE.encode())
    await tab.chat.attach("b.png", PNG)
    assert not await tab.chat.send("Go")
    assert "reads only text files" in tab.state.error.message
    await tab.chat.wait()
    await tab.chat.detach(tab.state.attachments[1].id)
    await tab.say("Go")
    assert NOTE in host.model.requests[0].messages[0].content


IMAGE_URL, PDF_URL = f"data:image/png;base64,{as_base64(PNG)}", f"data:application/pdf;base64,{as_base64(PDF)}"
PARTS = {
    Groq: [
        {"type": "image_url", "image_url": {"url": IMAGE_URL}},
        {"type": "file", "file": {"filename": "b.pdf", "file_data": PDF_URL}},
    ],
    OpenAi: [
        {"type": "input_image", "image_url": IMAGE_URL, "detail": "auto"},
        {"type": "input_file", "filename": "b.pdf", "file_data": PDF_URL},
    ],
    Claude: [
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": as_base64(PNG)}},
        {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": as_base64(PDF)}},
    ],
}


def user_contents(request):
    return [
        each["content"] for each in request.json.get("messages") or request.json["input"] if each.get("role") == "user"
    ]


@pytest.mark.parametrize("kind", PARTS, ids=lambda kind: kind.__name__)
async def test_each_api_gets_its_own_form_of_each_file(host, connect, kind):
    with kind() as provider:
        provider.script("Seen.")
        tab = (await connect(model=provider.model()))()
        await tab.chat.attach("a.png", PNG)
        await tab.chat.attach("b.pdf", PDF)
        await tab.say("Look")
    *files, words = user_contents(provider.accepted[-1])[0]
    assert (files, words["text"].endswith("Look"), provider.refusals) == (PARTS[kind], True, [])


def names(chat):
    return [*(each.name for each in chat.state.attachments), *chat.state.uploading]


async def test_a_file_stays_with_its_conversation_even_one_that_has_no_messages(host, new_tab):
    host.script("Hello.", "Read.")
    await (tab := new_tab(tab=(memory := Memory()))).say("Hi")
    assert await tab.chat.attach("old.txt", b"old")
    await tab.chat.new_conversation()
    assert await tab.chat.attach("new.txt", b"new")
    await tab.chat.open("c1")
    assert names(tab.chat) == ["old.txt"]

    tab = await new_tab(tab=memory).open()
    await tab.chat.new_conversation()
    assert names(tab.chat) == ["new.txt"]
    await tab.say("Read it")
    assert [each.name for each in tab.state.messages[0].attachments] == ["new.txt"]
    sent_in = tab.state.conversation_id
    await tab.chat.new_conversation()
    assert (names(tab.chat), tab.state.conversation_id == sent_in) == ([], False)


async def test_so_does_a_file_that_is_still_on_its_way(tab):
    arrived = asyncio.get_running_loop().create_future()
    upload = tab.chat.attach("slow.txt", (4, lambda: arrived))
    await tab.chat.open("another")
    assert names(tab.chat) == []
    await tab.chat.new_conversation()
    assert tab.state.uploading == ["slow.txt"]
    arrived.set_result(b"slow")
    assert (await upload, names(tab.chat), tab.state.uploading) == (True, ["slow.txt"], [])
