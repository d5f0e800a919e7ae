"""Conversations that are left in each state that a store can hold, and what must be true when each is opened again.

A release runs `write`, and the present code runs `carry_on`. Like `program.py`, this uses documented names only.
"""

import asyncio

from pagehand.assistant import LocalBackend, TransportModel
from pagehand.model import OpaqueBlock, TextBlock, TokenUsage, ToolTurn
from tests.release.program import CONTEXT, GREETING, Page, local_backend

TABLE = 'name;city\n"Zoë";東京\n'.encode()
PDF = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\x00\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF"
THOUGHT = OpaqueBlock("own", {"signature": "abc"})
#: What the user says last in each conversation.
ENDINGS = {
    "approval": "Delete note 3",
    "confirmation": "Rename it",
    "edited": "Delete note 3",
    "reversals": "Pin and star",
    "failed": "Fail twice",
    "stopped": "Never finish",
    "files": "Read these",
    "interrupted": "Export",
}


def thinking_backend(database, user_id, calls):
    async def transport(call):
        calls.append(call)
        call.on_thinking("Hm.")
        return ToolTurn([THOUGHT, TextBlock(GREETING)], "end_turn", TokenUsage(5, 4))

    context = CONTEXT | {"identity": {"userId": user_id}}
    return LocalBackend(context=context, model=TransportModel(transport, model="small"), storage=database.conversations)


async def until(chat, condition):
    changed = asyncio.Event()
    chat.subscribe(changed.set)
    while not condition(chat.state):
        changed.clear()
        await changed.wait()


async def write(database, user_id="zoë"):
    """Gives the messages of each conversation. The last tool never ends, so copy the store while the loop runs."""
    page = Page(thinking_backend(database, user_id, []), "thinking")
    written = {"thinking": (await page.do(page.chat.send("Hello"))).to_json()["messages"]}
    for name, ending in ENDINGS.items():
        chat = (page := Page(local_backend(database, [], user_id), name)).chat
        for work in (chat.send("Hello"), chat.send("Open note 3"), chat.undo()):
            await page.do(work)
        if name == "files":
            assert await chat.attach("people.csv", TABLE)
            assert await chat.attach("plan.pdf", PDF)
        assert await chat.send(ending)
        if name == "stopped":
            await until(chat, lambda state: state.draft)
            await chat.stop()
        if name == "interrupted":
            await until(chat, lambda state: state.steps[-1].status == "running")
        else:
            await chat.wait()
        if name == "edited":
            await page.do(chat.edit(chat.state.questions[0].id, {"id": 4}))
        written[name] = chat.state.to_json()["messages"]
        chat.dispose()
    return written


async def carry_on(database, written, user_id="zoë"):
    """Each conversation opens whole, goes on from where it stood, and then still begins with what was written."""
    for name, messages in written.items():
        ran = []
        backend = (
            thinking_backend(database, user_id, ran) if name == "thinking" else local_backend(database, ran, user_id)
        )
        page = Page(backend, name)
        same((await page.do(page.chat.open())).to_json()["messages"], messages)
        await CHECKS[name](page, page.chat.state, ran)
        state = await page.do(page.chat.send("Hello"))
        same((state.messages[-1].content, state.error), (GREETING, None))
        same([each.to_json() for each in (await backend.load(name)).record.messages][: len(messages)], messages)
        page.chat.dispose()


def same(found, wanted):
    assert found == wanted, f"{found!r} is not {wanted!r}"


def statuses(state):
    return [step.status for step in state.steps]


async def approval(page, state, ran, note=3):
    same([(each.kind, each.prompt) for each in state.questions], [("approval", f"Delete note {note}?")])
    await page.answer("approve")
    same((statuses(state), [each[1] for each in ran]), (["undone", "ok"], [note]))


async def edited(page, state, ran):
    await approval(page, state, ran, note=4)
    same(state.steps[-1].args, {"id": 4})


async def confirmation(page, state, ran):
    same([(each.kind, each.prompt) for each in state.questions], [("confirmation", "Rename it?")])
    await page.answer("approve")
    same((statuses(state), page.ran), (["undone", "ok"], ["Plans"]))


async def reversals(page, state, ran):
    await page.do(page.chat.undo())
    same((statuses(state), ran, page.ran), (["undone"] * 3, ["unpinned 3"], ["unstarred 3"]))


async def failed(page, state, ran):
    same((state.error.message, state.error.retryable), ("The model is busy.", True))


async def stopped(page, state, ran):
    same((state.status, state.error, state.messages[-1].incomplete), ("idle", None, True))


async def files(page, state, ran):
    attached = [(each.name, await page.chat.read_attachment(each.id)) for each in state.messages[-2].attachments]
    same(attached, [("people.csv", TABLE), ("plan.pdf", PDF)])


async def interrupted(page, state, ran):
    same((state.error.code, statuses(state)), ("ASSISTANT_INTERRUPTED", ["undone", "unknown"]))
    await page.do(page.chat.retry())
    same((state.messages[-1].content, ran), ("Finished export.", []))


async def thinking(page, state, calls):
    same((state.messages[-1].reasoning, state.usage.output_tokens), ("Hm.", 4))
    await page.do(page.chat.send("And then?"))
    same(list(calls[0].messages[1].content), [THOUGHT, TextBlock(GREETING)])


CHECKS = {
    check.__name__: check
    for check in (approval, edited, confirmation, reversals, failed, stopped, files, interrupted, thinking)
}
