"""A controller, a page's runtime and an AG-UI backend, put together on CPython."""

from pagehand.actions import ActionRuntime, action
from pagehand.assistant import AssistantController, MemoryConversationStorage
from pagehand.assistant.agui import AguiBackend
from pagehand.server import HttpxClient


class Chat:
    def __init__(self, url, storage=None, **options):
        self.url, self.storage, self.opened = url, storage or MemoryConversationStorage(), []

        @action
        def open_note(id: int, ctx):
            """Show a note."""
            self.opened.append(id)
            ctx.on_undo(self.opened.pop)
            return {"open": id}

        @action(policy="confirm")
        def clear_page():
            self.opened.clear()

        self.runtime = ActionRuntime()
        self.runtime.register([open_note, clear_page], {"title": "Notes", "route": "/notes"})
        self.backend = AguiBackend(url=url, http=HttpxClient(), storage=self.storage, **{"user_id": "local"} | options)
        self.controller = AssistantController(backend=self.backend, runtime=self.runtime, conversation_id="thread-1")

    @property
    def state(self):
        return self.controller.state

    @property
    def steps(self):
        return [f"{step.name} {step.status}" for step in self.state.steps]

    @property
    def said(self):
        return [message.content for message in self.state.messages if message.role == "assistant" and message.content]

    async def send(self, text="Go"):
        assert await self.controller.send(text)
        await self.controller.wait()

    async def decide(self, decision, reason=None):
        [question] = self.state.questions
        await self.controller.decide(question.id, decision, reason)
        await self.controller.wait()

    async def retry(self):
        await self.controller.retry()
        await self.controller.wait()

    async def another_tab(self):
        other = Chat(self.url, self.storage)
        await other.controller.open()
        await other.controller.wait()
        return other
