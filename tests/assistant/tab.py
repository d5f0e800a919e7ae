import asyncio

from pagehand.actions import ActionRuntime, action
from pagehand.assistant import AssistantController, AssistantError
from tests.assistant.support import call, forever


def fill(name, to="x"):
    return call("set_field", name=name, to=to)


class Flaky:
    """A backend whose connection can be cut."""

    def __init__(self, backend):
        self.backend, self.cut, self.lose_answers = backend, False, False

    def __getattr__(self, name):
        real = getattr(self.backend, name)

        async def method(*arguments):
            if name == "turn" and self.lose_answers and not self.cut:
                await self.backend.turn(arguments[0], lambda event: None)
            if self.cut or self.lose_answers:
                raise AssistantError("ASSISTANT_NETWORK", "Offline.", retryable=True)
            return await real(*arguments)

        return method


class Tab:
    """A page with a form, and a controller."""

    def __init__(self, backend, register=True, **options):
        self.runtime, self.fields, self.ran, self.release = ActionRuntime(), {}, [], asyncio.Event()
        self.chat = AssistantController(backend=backend, runtime=self.runtime, conversation_id="c1", **options)
        self.revision = 0
        if register:
            self.register()

    def register(self):
        @action(
            policy="confirm",
            confirm_scope="turn",
            label=lambda args: f"Set {args['name']}",
            confirm_prompt="Fill the form?",
            preview=lambda args: [
                {"label": args["name"], "before": self.fields.get(args["name"]), "after": args["to"]}
            ],
        )
        def set_field(name: str, to: str, ctx):
            self.ran.append(name)
            self.fields[name] = to
            ctx.on_undo(lambda: self.fields.pop(name))
            return to

        @action(label="Long job")
        async def job(ctx):
            self.ran.append("job")
            await ctx.signal.race(self.release.wait())

        @action(timeout_ms=500)
        async def overrun():
            await forever()

        @action
        def open_invoice(ctx):
            ctx.after_response(lambda: self.navigate())
            return {"open": 7}

        page = {"title": "Form", "route": "/form", "revision": lambda: self.revision}
        self.unregister = self.runtime.register([set_field, job, overrun, open_invoice], page)

    @property
    def state(self):
        return self.chat.state

    @property
    def steps(self):
        return [step.status for step in self.state.steps]

    async def say(self, text):
        assert await self.chat.send(text), self.state.error
        await self.chat.wait()

    async def decide(self, decision="approve", reason=None):
        await self.chat.decide(self.state.questions[0].id, decision, reason)
        await self.chat.wait()

    async def open(self):
        await self.chat.open("c1")
        await self.chat.wait()
        return self
