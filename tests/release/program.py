"""A user's program, written from the docs of the latest release: its own model, stores, backends and server.

It must run unchanged under that release and under the present code. If a change breaks it, mend the change.
"""

import asyncio
import json
import uuid

from pagehand.actions import ActionRuntime, action
from pagehand.assistant import (
    Approval,
    AssistantController,
    AssistantError,
    Completion,
    ConversationRecord,
    ConversationSummary,
    ConversationView,
    Event,
    LocalBackend,
    Message,
    ModelError,
    ServerBackend,
    ToolCall,
    TurnRequest,
    tool,
)
from pagehand.model import create_root_budget

CONTEXT = {
    "appKey": "notes",
    "systemPromptFragment": "Help.",
    "currentPage": "/",
    "userPermissions": [],
    "identity": {"userId": "zoë"},
    "toolTransport": {"kind": "in-process"},
}
#: A question and an undo last for a century, so that a recorded one never expires.
LIMITS = {
    "budget": create_root_budget(max_requests=20, max_output_tokens=100_000),
    "max_iterations": 8,
    "max_retries": 1,
    "approval_ttl_ms": 100 * 365 * 86_400_000,
    "undo_ttl_ms": 100 * 365 * 86_400_000,
    "lease_ms": 15_000,
}
GREETING = "Héllo, **世界** 🙂"
CALLS = {
    "Delete note 3": [("delete_note", {"id": 3})],
    "Open note 3": [("open_note", {"id": 3})],
    "Rename it": [("rename", {"to": "Plans"})],
    "Pin and star": [("pin", {"id": 3}), ("star", {"id": 3})],
    "Export": [("export", {})],
    "Leave": [("leave", {})],
}


class Model:
    """Answers the user's last message by rule."""

    takes_files = True

    def __init__(self):
        self.failures = 0

    async def complete(self, request):
        last = [message for message in request.messages if message.role != "system"][-1]
        if last.role == "tool":
            return Completion(f"Finished {last.tool_name}.")
        if last.content in CALLS:
            return Completion(None, [ToolCall("", *call) for call in CALLS[last.content]], "tool_calls")
        if last.content == "Fail twice" and self.failures < 2:
            self.failures += 1
            raise ModelError("The model is busy.", retry_after_ms=0)
        request.on_delta(GREETING)
        if last.content == "Never finish":
            await asyncio.Event().wait()
        return Completion(GREETING, finish_reason="stop", metadata={"signature": "abc"})


def tools(ran):
    @tool(confirm_prompt=lambda args: f"Delete note {args['id']}?")
    def delete_note(id: int, ctx):
        """Delete a note."""
        ran.append((ctx.context.identity["userId"], id))
        return {"deleted": id}

    @tool(approval_required=False)
    def pin(id: int, ctx):
        ctx.undo_with("unpin", {"id": id}, expect="pinned")

    @tool(reversal_only=True, current_state=lambda args: "pinned")
    def unpin(id: int):
        ran.append(f"unpinned {id}")

    @tool(approval_required=False)
    async def export():
        ran.append("export")
        await asyncio.Event().wait()

    return [delete_note, pin, unpin, export]


class Conversations:
    """Keeps each record as JSON text."""

    def __init__(self):
        self.rows = {}

    async def list(self, owner):
        records = [await self.load(*key) for key in self.rows if key[0] == owner]
        summaries = [ConversationSummary(record.id, record.title, record.updated_at) for record in records]
        return sorted(summaries, key=lambda summary: summary.updated_at, reverse=True)

    async def load(self, owner, conversation_id):
        if (owner, conversation_id) not in self.rows:
            return None
        revision, text = self.rows[owner, conversation_id]
        record = ConversationRecord.from_json(json.loads(text))
        record.revision = revision
        return record

    async def save(self, record, *, expected_revision):
        if self.rows.get((record.owner, record.id), [None])[0] != expected_revision:
            raise AssistantError("ASSISTANT_CONFLICT", "Someone else saved first.")
        self.rows[record.owner, record.id] = (revision := uuid.uuid4().hex), json.dumps(record.to_json())
        return revision

    async def delete(self, owner, conversation_id):
        self.rows.pop((owner, conversation_id), None)


class Approvals:
    def __init__(self):
        self.rows = {}

    async def create(self, owner, approval):
        self.rows[owner, approval.conversation_id, approval.id] = json.dumps(approval.to_json())

    async def consume(self, owner, conversation_id, approval_id):
        text = self.rows.pop((owner, conversation_id, approval_id), None)
        return text and Approval.from_json(json.loads(text))

    async def list_pending(self, owner, conversation_id):
        texts = [text for key, text in self.rows.items() if key[:2] == (owner, conversation_id)]
        return [Approval.from_json(json.loads(text)) for text in texts]


class Database:
    def __init__(self):
        self.conversations, self.approvals = Conversations(), Approvals()


class Relay:
    """A backend that passes everything on as JSON, as one over a WebSocket would. It has no optional method."""

    def __init__(self, inner):
        self._inner = inner

    async def turn(self, request, on_event):
        def relay(event):
            on_event(Event.from_json(json.loads(json.dumps(event.to_json()))))

        await self._inner.turn(TurnRequest.from_json(json.loads(json.dumps(request.to_json()))), relay)

    async def claim(self, conversation_id, call_id, claim_id):
        return await self._inner.claim(conversation_id, call_id, claim_id)

    async def stop(self, conversation_id):
        await self._inner.stop(conversation_id)

    async def note_undo(self, conversation_id, call_ids):
        await self._inner.note_undo(conversation_id, call_ids)

    async def conversations(self):
        return await self._inner.conversations()

    async def load(self, conversation_id):
        view = await self._inner.load(conversation_id)
        return view and ConversationView.from_json(json.loads(json.dumps(view.to_json())))

    async def delete(self, conversation_id):
        await self._inner.delete(conversation_id)


class Echo(Relay):
    """A backend with no engine behind it, which makes its own events and views."""

    def __init__(self):
        self._messages = []

    async def turn(self, request, on_event):
        def emit(kind, **data):
            on_event(Event(kind, request.conversation_id, data))

        said = Message(id=request.message_id, role="user", content=request.input)
        reply = Message(id=uuid.uuid4().hex, role="assistant", content=request.input.upper())
        self._messages += [said, reply]
        emit("turn_started")
        emit("message_saved", message=said.to_json())
        emit("text_delta", delta=reply.content)
        emit("message_saved", message=reply.to_json())
        emit("turn_completed")

    async def load(self, conversation_id):
        record = ConversationRecord(id=conversation_id, app_key="echo", user_id="zoë", messages=list(self._messages))
        return ConversationView(record, "completed")


def local_backend(database, ran, user_id="zoë"):
    stores = {"storage": database.conversations, "approvals": database.approvals}
    stores["attachments"] = getattr(database, "attachments", None)
    context = CONTEXT | {"identity": {"userId": user_id}}
    return LocalBackend(context=context, model=Model(), tools=tools(ran), **stores, **LIMITS)


def server(database, ran):
    from pagehand.server import User, create_app

    return create_app(
        authenticate=lambda request: User("zoë", ["notes:write"]),
        model=Model(),
        app_key="notes",
        system_prompt=lambda user: f"Help {user.id}.",
        tools=tools(ran),
        database=database,
        **LIMITS,
    )


class Page:
    """A page's actions and its controller. `ran` lists what has happened to the page."""

    def __init__(self, backend, conversation_id):
        self.ran = []

        @action(label=lambda args: f"Open note {args['id']}")
        def open_note(id: int, ctx):
            self.ran.append("open")
            ctx.on_undo(lambda: self.ran.append("undo"))

        @action(policy="confirm", confirm_prompt="Rename it?")
        def rename(to: str):
            self.ran.append(to)

        @action
        def leave(ctx):
            ctx.after_response(lambda: self.ran.append("left"))

        @action
        def star(id: int, ctx):
            ctx.undo_with("unstar", {"id": id})

        @action(reversal_only=True)
        def unstar(id: int):
            self.ran.append(f"unstarred {id}")

        runtime = ActionRuntime()
        runtime.register([open_note, rename, leave, star, unstar], {"title": "Notes", "route": "/notes"})
        self.chat = AssistantController(
            backend=backend, runtime=runtime, conversation_id=conversation_id, navigation_wait_ms=10
        )

    async def do(self, work):
        """Gives the state once `work` is done and the turn rests."""
        await work
        await self.chat.wait()
        return self.chat.state

    async def answer(self, decision):
        [question] = self.chat.state.questions
        return await self.do(self.chat.decide(question.id, decision))


async def use_everything(backend):
    """Every request that a client makes. It deletes note 3 once."""
    page = Page(backend, "c1")
    chat = page.chat
    assert (await page.do(chat.send("Hello"))).messages[-1].content == GREETING

    await page.do(chat.send("Open note 3"))
    assert (await page.do(chat.undo())).last_undo.ok
    await page.do(chat.send("Rename it"))
    await page.answer("reject")
    await page.do(chat.send("Rename it"))
    await page.answer("approve")
    assert (await page.do(chat.send("Leave"))).messages[-1].content == "Finished leave."
    assert page.ran == ["open", "undo", "Plans", "left"]

    assert (await page.do(chat.send("Fail twice"))).error.retryable
    assert (await page.do(chat.retry())).error is None
    streaming = asyncio.Event()
    chat.subscribe(lambda: chat.state.draft and streaming.set())
    await chat.send("Never finish")
    await streaming.wait()
    assert (await page.do(chat.stop())).messages[-1].incomplete

    assert (await page.do(chat.send("Delete note 3"))).questions[0].prompt == "Delete note 3?"
    chat.dispose()
    reloaded = Page(backend, "c1")
    await reloaded.do(reloaded.chat.open())
    state = await reloaded.answer("approve")
    assert [step.status for step in state.steps] == ["undone", "declined", "ok", "ok", "ok"]
    assert (state.messages[0].content, state.messages[-1].content) == ("Hello", "Finished delete_note.")
    assert (state.error, reloaded.ran) == (None, [])

    assert [summary.title for summary in await reloaded.chat.conversations()] == ["Hello"]
    assert await reloaded.chat.delete("c1")
    assert await reloaded.chat.conversations() == []


async def own_adapters():
    deleted = []
    await use_everything(Relay(local_backend(Database(), deleted)))
    assert deleted == [("zoë", 3)]

    page = Page(Echo(), "c1")
    await page.do(page.chat.send("one"))
    state = await page.do(page.chat.send("two"))
    assert ([message.content for message in state.messages], state.error) == (["one", "ONE", "two", "TWO"], None)


async def client(endpoint):
    from pagehand.server import HttpxClient

    await use_everything(Relay(ServerBackend(endpoint=endpoint, http=HttpxClient())))
