"""Whatever users, models and crashes do in whatever order, the promises of a turn hold."""

import asyncio
from collections import Counter
from contextlib import suppress
from itertools import count

from hypothesis import settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from pagehand.assistant import (
    ActionResult,
    AssistantError,
    LocalBackend,
    MemoryApprovals,
    MemoryConversationStorage,
    ModelError,
    ResumeApproval,
    Tool,
    ToolCall,
    TurnRequest,
)
from pagehand.assistant.protocol.history import open_calls
from pagehand.testing.scripted_model import ScriptedModel
from tests.assistant.support import check_well_formed, context_for, forever

CALLS = st.lists(st.sampled_from(["free", "gated", "gated", "page", "page", "throws", "hangs", "unknown"]), min_size=1)
REPLIES = st.lists(
    st.one_of(CALLS.map(lambda names: names[:3]), st.sampled_from(["text", "error", "hang"])), max_size=3
)
#: How many more writes the process survives, and whether the last one lands.
CRASH = st.none() | st.tuples(st.integers(0, 5), st.booleans())


class Mortal:
    """A store as seen from a process that may die at any write, and does nothing afterwards."""

    def __init__(self, store, world):
        self.store, self.world = store, world

    def __getattr__(self, name):
        async def method(*arguments, **keywords):
            world = self.world
            if world.crash and not world.dead and name in ("save", "create", "consume"):
                writes, lands = world.crash
                world.crash, world.dead = (writes - 1, lands), writes == 0
                if world.dead and lands:
                    await getattr(self.store, name)(*arguments, **keywords)
            if world.dead:
                raise OSError("the process is gone")
            return await getattr(self.store, name)(*arguments, **keywords)

        return method


class Conversation(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.loop = asyncio.new_event_loop()
        self.storage, self.approvals, self.context = MemoryConversationStorage(), MemoryApprovals(), context_for()
        self.crash, self.dead, self.numbers = None, False, count()
        self.runs, self.accepted, self.approved, self.seen_approvals = Counter(), [], set(), []
        self.model, self.view, self.gated_runs = ScriptedModel(), None, set()
        self.backend = LocalBackend(
            context=self.context,
            model=self.model,
            storage=Mortal(self.storage, self),
            approvals=Mortal(self.approvals, self),
            tools=[
                Tool("free", approval_required=False, run=self.run),
                Tool("gated", run=lambda args, ctx: self.gated_runs.add(ctx.call_id) or self.run(args, ctx)),
                Tool("throws", approval_required=False, run=lambda args, ctx: self.run(args, ctx) or 1 / 0),
                Tool("hangs", approval_required=False, run=lambda args, ctx: self.run(args, ctx) or self.hang()),
            ],
            max_retries=0,
            lease_ms=40,
        )

    def teardown(self):
        self.loop.run_until_complete(asyncio.sleep(0))
        self.loop.close()

    def run(self, args, ctx):
        self.runs[ctx.call_id] += 1

    def hang(self, request=None):
        """The user gives up on it and presses Stop."""
        self.stopping = asyncio.ensure_future(self.backend.stop("c1"))
        return forever()

    def do(self, work, replies=(), crash=None):
        canned = {"text": "Done", "error": ModelError("No."), "hang": self.hang}
        script = [
            canned[each] if isinstance(each, str) else [ToolCall("same", n, {}) for n in each] for each in replies
        ]
        self.model.replies, self.crash, self.stopping = [*script, "Done"], crash, None
        self.loop.run_until_complete(self.settle(work))

    async def settle(self, work):
        with suppress(AssistantError):
            await work
        with suppress(AssistantError):
            await (self.stopping or asyncio.sleep(0))
        if (record := await self.storage.load(self.context.owner, "c1")) and self.dead:
            # Time passes, and the dead process's lease lapses.
            record.metadata["pagehand"].pop("leaseUntil", None)
            await self.storage.save(record, expected_revision=record.revision)
        self.crash, self.dead = None, False
        self.view = await self.backend.load("c1")
        self.seen_approvals += self.view.pending_approvals if self.view else ()

    def turn(self, on_event=lambda event: None, **fields):
        return self.backend.turn(TurnRequest(conversation_id="c1", actions=[{"name": "page"}], **fields), on_event)

    @rule(replies=REPLIES, crash=CRASH)
    def send(self, replies, crash):
        name = f"m{next(self.numbers)}"
        heard = lambda event: event.type == "turn_started" and self.accepted.append(name)  # noqa: E731
        self.do(self.turn(heard, input=name, message_id=name), replies, crash)
        assert crash or self.accepted[-1] == name

    @precondition(lambda self: self.seen_approvals)
    @rule(age=st.integers(1, 2), decision=st.sampled_from(["approve", "reject"]), replies=REPLIES, crash=CRASH)
    def decide(self, age, decision, replies, crash):
        approval = self.seen_approvals[-age:][0]
        was_pending = approval in self.view.pending_approvals
        if was_pending and decision == "approve":
            self.approved.add(approval.call.id)
        self.do(self.turn(resume_approval=ResumeApproval(approval.id, decision)), replies, crash)
        if was_pending and not crash:
            assert self.runs[approval.call.id] == (decision == "approve")

    @precondition(lambda self: self.view and self.view.pending_action)
    @rule(then=st.sampled_from(["continue", "pause", "stop"]), replies=REPLIES, crash=CRASH)
    def perform_in_two_tabs(self, then, replies, crash):
        async def both(call_id):
            winners = [tab for tab in ("first", "second") if await self.backend.claim("c1", call_id, tab)]
            self.runs[call_id] += len(winners)
            await self.turn(action_result=ActionResult(call_id, {"status": "ok"}, winners[0], then=then))

        self.do(both(self.view.pending_action.id), replies, crash)

    @rule(crash=CRASH)
    def stop(self, crash):
        self.do(self.backend.stop("c1"), crash=crash)
        assert crash or not self.view or not open_calls(self.view.record.messages)

    @rule(replies=REPLIES, crash=CRASH)
    def retry(self, replies, crash):
        self.do(self.turn(retry=True), replies, crash)

    @invariant()
    def nothing_runs_twice_or_unapproved(self):
        assert max(self.runs.values(), default=0) <= 1
        assert self.gated_runs <= self.approved

    @invariant()
    def every_request_is_well_formed(self):
        while self.model.requests:
            check_well_formed(self.model.requests.pop().messages)

    @precondition(lambda self: self.view or self.accepted)
    @invariant()
    def the_record_is_whole_and_true(self):
        messages = self.view.record.messages
        assert [message.id for message in messages if message.id in self.accepted] == self.accepted
        last_reply = max((index for index, each in enumerate(messages) if each.tool_calls), default=0)
        check_well_formed(messages[:last_reply] if open_calls(messages) else messages)
        for result in (message for message in messages if message.role == "tool"):
            status = result.metadata["outcome"]["status"]
            assert status == "unknown" or self.runs.get(result.tool_call_id, 0) == (status in ("ok", "failed"))
        assert self.view.status != "running"


TestAnySequence = Conversation.TestCase
TestAnySequence.settings = settings(settings.get_profile("seeded"), max_examples=150, stateful_step_count=25)
