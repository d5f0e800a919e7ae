"""Tabs, a network, the real server app and a store, all in one event loop, where each of them can be made to fail."""

import asyncio
import functools
import inspect
import json
from collections import Counter
from contextlib import asynccontextmanager
from types import SimpleNamespace

from pagehand.actions import ActionRuntime
from pagehand.assistant import (
    AssistantController,
    MemoryApprovals,
    MemoryAttachments,
    MemoryConversationStorage,
    Owner,
    ServerBackend,
    Tool,
)
from pagehand.assistant.client import Tab
from pagehand.model import HttpResponse, TransportError
from pagehand.server import User, create_app
from tests.assistant.support import CheckedModel, forever
from tests.support.virtual_time import run_in_virtual_time

OWNER = Owner("app", "user-1")


def in_world(test):
    """Runs an async test in virtual time, with a new world as its first argument."""

    @functools.wraps(test)
    def run(**arguments):
        async def main():
            await test(World(), **arguments)

        run_in_virtual_time(main())

    del run.__wrapped__
    run.__signature__ = inspect.Signature(list(inspect.signature(test).parameters.values())[1:])
    return run


class World:
    def __init__(self):
        self.storage, self.approvals, self.model = MemoryConversationStorage(), MemoryApprovals(), CheckedModel()
        self.files = MemoryAttachments()
        #: "away" fails each operation. "deaf" carries each write out, and then fails it.
        self.store_fault = None
        #: How often each call was started, who knows of each that finished, and which had a yes.
        self.started, self.finished, self.approved = Counter(), {}, set()
        self.requests, self.violations, self.is_stopped = [], [], False
        self.server, self.pages = Server(self), []

    def script(self, *replies):
        self.model.replies += replies

    def restart_server(self, **options):
        self.server.is_alive = False
        self.server = Server(self, **options)

    def open_page(self, memory=None, **options):
        self.pages.append(Page(self, {} if memory is None else memory, **options))
        return self.pages[-1]

    @property
    def messages(self):
        record = self.storage._records.get(OWNER, {}).get("c1")
        return record.messages if record else []

    @property
    def texts(self):
        return [message.content for message in self.messages if message.role != "tool" and message.content]

    @property
    def outcomes(self):
        return [message.metadata["outcome"]["status"] for message in self.messages if message.role == "tool"]

    async def work(self, party, call_id, seconds=0, *, needs_yes=False):
        """The body of every tool and action."""
        await party.awake()
        self.started[call_id] += 1
        if self.started[call_id] > 1:
            self.violations.append("a call ran twice")
        if needs_yes and call_id not in self.approved:
            self.violations.append("a call ran without its yes")
        if self.is_stopped:
            self.violations.append("a call ran after a stop")
        await asyncio.sleep(seconds)
        await party.awake()
        self.finished[call_id] = party
        return "done"


class Server:
    """One life of the server's process."""

    def __init__(self, world, **options):
        self.world, self.is_alive = world, True

        async def authenticate(request):
            return User(OWNER.user_id)

        def tool(name, seconds=0, *, asks=False):
            run = lambda args, ctx: world.work(self, ctx.call_id, seconds, needs_yes=asks)  # noqa: E731
            return Tool(name, approval_required=asks, run=run)

        self.app = create_app(
            authenticate=authenticate,
            model=self,
            app_key=OWNER.app_key,
            system_prompt="Be brief.",
            tools=[tool("quick_tool"), tool("slow_tool", 2), tool("gated_tool", asks=True)],
            database=SimpleNamespace(
                conversations=Store(world.storage, self),
                approvals=Store(world.approvals, self),
                attachments=world.files,
            ),
            **{"messages_per_hour": 10_000} | options,
        )

    async def awake(self):
        if not self.is_alive:
            await forever()

    async def complete(self, request):
        await self.awake()
        return await self.world.model.complete(request)


class Store:
    def __init__(self, store, server):
        for name in ("list", "load", "save", "delete", "create", "consume", "list_pending"):
            if hasattr(store, name):
                setattr(self, name, functools.partial(self._call, server, getattr(store, name)))

    @staticmethod
    async def _call(server, method, *arguments, **keywords):
        fault = server.world.store_fault
        if fault == "away" or not server.is_alive:
            raise OSError("the store is away")
        result = await method(*arguments, **keywords)
        if fault == "deaf" and method.__name__ in ("save", "create", "consume"):
            raise OSError("the store's answer was lost")
        return result


class Page(Tab):
    """One page of a tab, with its controller. It is also that controller's network."""

    def __init__(self, world, memory, **options):
        super().__init__()
        self.world, self.memory, self.is_alive, self.leaving = world, memory, True, False
        #: "offline" loses each request. "deaf" loses each answer.
        self.network_fault = None
        self.fields, self.bytes_moved, self.held = {}, 0, set()
        self._shown, self._listeners, self._tasks = asyncio.Event(), set(), set()
        self._shown.set()
        self.runtime = ActionRuntime()
        self.runtime.register(
            [
                self.action("quick_action"),
                self.action("slow_action", 2),
                self.action("gated_action", policy="confirm"),
            ]
        )
        backend = ServerBackend(endpoint="http://site", http=self)
        self.chat = AssistantController(
            backend=backend, runtime=self.runtime, conversation_id="c1", tab=self, **options
        )

    def action(self, name, seconds=0, **fields):
        async def run(args, ctx):
            result = await self.world.work(self, ctx.call_id, seconds, needs_yes=fields.get("policy") == "confirm")
            self.fields[ctx.call_id] = "set"
            ctx.on_undo(lambda: self.fields.pop(ctx.call_id))
            return result

        return {"name": name, "run": run, **fields}

    @property
    def state(self):
        return self.chat.state

    @property
    def steps(self):
        return [step.status for step in self.state.steps]

    async def say(self, text):
        assert await self.chat.send(text), self.state.error
        await self.chat.wait()

    async def open(self):
        await self.chat.open()
        await self.chat.wait()
        return self

    async def decide(self, decision="approve"):
        question = self.state.questions[0]
        if decision == "approve":
            self.world.approved.add(question.call_id)
        await self.chat.decide(question.id, decision)

    def freeze(self):
        """Puts the page in the back-forward cache, where nothing that it does has any effect."""
        self._shown.clear()

    def restore(self):
        self._shown.set()
        self.leaving = False
        self.wake()

    def close(self):
        self.freeze()
        self.is_alive = False
        self.chat.dispose()

    def reload(self, **options):
        self.close()
        return self.world.open_page(self.memory, **options)

    def wake(self):
        for listener in list(self._listeners):
            listener()

    async def awake(self):
        await self._shown.wait()

    def recall(self, name):
        return self.memory.get(name)

    def keep(self, name, text):
        if self._shown.is_set():
            self.memory[name] = text

    @property
    def is_leaving(self):
        return self.leaving

    def wake_others(self):
        for page in self.world.pages:
            if page is not self:
                page.wake()

    def on_wake(self, listener):
        self._listeners.add(listener)
        return lambda: self._listeners.discard(listener)

    @asynccontextmanager
    async def stream(self, method, url, *, headers=None, body=None, signal=None):
        await self.awake()
        await asyncio.sleep(0.01)
        if self.network_fault == "offline" or not self._shown.is_set():
            raise TransportError("The network is away")
        server, sent = self.world.server, asyncio.Queue()
        self.bytes_moved += len(body or "")
        self._tasks.add(asyncio.create_task(self._serve(server, method, url, headers, body, sent)))

        async def receive():
            message = None
            while server.is_alive and not self.network_fault and self._shown.is_set():
                if message:
                    return message
                try:
                    message = await asyncio.wait_for(sent.get(), 0.5)
                except TimeoutError:
                    continue
            await self.awake()
            raise TransportError("The connection broke")

        async def chunks():
            while True:
                message = await receive()
                self.bytes_moved += len(message["body"])
                yield message["body"]
                if not message.get("more_body"):
                    return

        yield HttpResponse((await receive())["status"], {}, chunks())

    async def _serve(self, server, method, url, headers, body, sent):
        world, (path, _, query) = self.world, url.removeprefix("http://site").partition("?")
        data = json.loads(body or "{}")
        world.requests.append((path, data))
        number, incoming = len(world.requests), [{"type": "http.request", "body": (body or "").encode()}]
        if _starts_a_turn(data):
            world.is_stopped = False

        async def receive():
            return incoming.pop() if incoming else await forever()

        async def send(message):
            if path.endswith("/stop") and message.get("status") == 200:
                world.is_stopped = not any(_starts_a_turn(later) for _, later in world.requests[number:])
            sent.put_nowait(message)

        scope = {"type": "http", "method": method, "path": path, "query_string": query.encode()}
        await server.app(scope | {"headers": [(k.encode(), v.encode()) for k, v in headers.items()]}, receive, send)


def _starts_a_turn(request):
    return "input" in request or ("retry" in request and "automatic" not in request)
