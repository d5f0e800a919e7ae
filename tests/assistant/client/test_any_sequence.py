"""Whatever two tabs, the network, the store and the server do, in whatever order, a turn's promises hold."""

import asyncio
import logging
import os
from collections import Counter
from itertools import count

from hypothesis import given, settings, strategies as st

from pagehand.assistant import Completion, ModelError, ToolCall
from tests.assistant.client.world import World
from tests.support.virtual_time import run_in_virtual_time

NAMES = [f"{speed}_{kind}" for kind in ("tool", "action") for speed in ("quick", "slow", "gated")]
REPLIES = st.lists(
    st.one_of(*[st.lists(st.sampled_from(NAMES), min_size=1, max_size=2)] * 4, st.sampled_from(["text", "error"])),
    min_size=3,
    max_size=12,
)
USER = ["send", "send", "approve", "approve", "decline", "stop", "retry", "undo", "reload", "leave", "back"]
FAULTS = ["lose_requests", "lose_answers", "store_away", "store_deaf", "restart", "mend", "mend"]
STEPS = st.lists(
    st.tuples(
        st.sampled_from(USER + FAULTS), st.sampled_from([0, 0, 1]), st.sampled_from([0, 0.015, 0.3, 1, 2, 4, 20])
    ),
    min_size=5,
    max_size=25,
)


class BrowserTab:
    """A user at one tab. As in the panel, a draft keeps its text and its id until it is known to be stored."""

    def __init__(self, run):
        self.run, self.world, self.cached, self.draft = run, run.world, None, None
        self.show(run.world.open_page())

    def show(self, page):
        self.page = page
        self.run.start(page.chat.open())

    async def send(self):
        self.draft = text = self.draft or f"m{next(self.run.numbers)}"
        if await self.page.chat.send(text, message_id=text):
            self.run.accepted.add(text)
            self.draft = None if self.draft == text else self.draft

    async def approve(self):
        if self.page.state.questions:
            await self.page.decide("approve")

    async def decline(self):
        if self.page.state.questions:
            await self.page.decide("reject")

    async def stop(self):
        await self.page.chat.stop()

    async def retry(self):
        if self.page.state.error and self.page.state.error.retryable:
            await self.page.chat.retry()

    async def undo(self):
        page = self.page
        await page.chat.undo()
        if page.state.last_undo:
            self.run.undone.update(page.state.last_undo.undone)

    async def reload(self):
        self.show(self.page.reload())

    async def leave(self):
        if self.cached:
            self.cached.close()
        self.cached = self.page
        self.page.freeze()
        self.show(self.world.open_page(self.page.memory))

    async def back(self):
        if self.cached:
            self.page.close()
            self.page, self.cached = self.cached, None
            self.page.restore()

    async def lose_requests(self):
        self.page.network_fault = "offline"

    async def lose_answers(self):
        self.page.network_fault = "deaf"

    async def store_away(self):
        self.world.store_fault = "away"

    async def store_deaf(self):
        self.world.store_fault = "deaf"

    async def restart(self):
        self.world.restart_server()

    async def mend(self):
        self.world.store_fault = None
        for tab in self.run.tabs:
            tab.page.network_fault = None


class Run:
    def __init__(self, replies):
        self.world, self.numbers, self.tasks = World(), count(), []
        self.accepted, self.undone = set(), set()
        self.world.script(*map(self.reply, [*replies, *["text"] * 60]))
        self.tabs = [BrowserTab(self)]

    @staticmethod
    def reply(kind):
        async def answer(request):
            request.on_delta("Well")
            await asyncio.sleep(0.2)
            if kind == "error":
                raise ModelError("No.", auto_retry=False)
            return Completion("Well", [] if kind == "text" else [ToolCall("same", name, {}) for name in kind])

        return answer

    def start(self, work):
        self.tasks.append(asyncio.create_task(work))

    async def play(self, steps):
        await asyncio.sleep(1)
        for name, place, seconds in [("send", 0, 0.3), *steps]:
            if place == len(self.tabs):
                self.tabs.append(BrowserTab(self))
            self.start(getattr(self.tabs[place], name)())
            await asyncio.sleep(seconds)
            self.check_the_record()
        await asyncio.sleep(0.001)
        await self.tabs[0].mend()
        await asyncio.sleep(70)
        self.check_the_record()
        self.check_nothing_known_is_missing()
        await self.check_every_tab_shows_the_record()
        assert [task.exception() for task in self.tasks if task.done() and task.exception()] == []

    def check_the_record(self):
        world = self.world
        assert world.violations == []
        stored = Counter(message.id for message in world.messages)
        assert max(stored.values(), default=1) == 1
        assert self.accepted <= stored.keys()
        for result in (message for message in world.messages if message.role == "tool"):
            status = result.metadata["outcome"]["status"]
            assert status == "unknown" or world.started[result.tool_call_id] == (status == "ok")

    def check_nothing_known_is_missing(self):
        messages = self.world.messages
        places = {message.tool_call_id: place for place, message in enumerate(messages)}
        for call_id, party in self.world.finished.items():
            is_cached = any(party is tab.cached for tab in self.tabs)
            if party.is_alive and not is_cached:
                result, later = messages[places[call_id]], messages[places[call_id] :]
                was_told = any(message.role == "assistant" for message in later)
                was_cancelled = result.metadata["outcome"].get("reason") == "timeout"
                assert result.metadata["outcome"]["status"] == "ok" or was_told or was_cancelled
        noted = Counter(call_id for message in messages for call_id in message.undone)
        assert max(noted.values(), default=1) == 1
        if all(tab.page.state.status == "idle" for tab in self.tabs):
            assert self.undone <= noted.keys()

    async def check_every_tab_shows_the_record(self):
        view = await self.tabs[0].page.chat._backend.load("c1")
        for tab in self.tabs:
            state = tab.page.state
            if view is None or not state.messages:
                continue
            assert state.messages == view.record.messages
            assert state.status == ("waiting" if view.pending_approvals or view.pending_action else "idle")
            assert [each.id for each in state.questions if each.kind == "approval"] == [
                each.id for each in view.pending_approvals
            ]
            assert all(
                each.call_id == view.pending_action.id for each in state.questions if each.kind == "confirmation"
            )
            expected = {"failed": ("MODEL_FAILED", "STORAGE"), "completed": (None,), "aborted": (None,)}.get(
                view.status, ("INTERRUPTED",)
            )
            assert (state.error and state.error.code.removeprefix("ASSISTANT_")) in (
                expected if state.status == "idle" else (None,)
            )


@settings(max_examples=int(os.environ.get("PAGEHAND_TEST_SEQUENCES", "40")))
@given(REPLIES, STEPS)
def test_any_sequence(replies, steps):
    async def main():
        await Run(replies).play(steps)

    logging.disable(logging.WARNING)  # Each failure of the store is logged with its traceback, which is slow.
    try:
        run_in_virtual_time(main())
    finally:
        logging.disable(logging.NOTSET)
