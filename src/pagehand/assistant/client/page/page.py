"""The page around a controller: the actions that it has now, its address, and the waits for its next view."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from pagehand._shared.abort import AbortSignal, DeadlinePassed, bounded
from pagehand._shared.secrets import mask_secrets
from pagehand.actions import ActionRuntime
from pagehand.assistant.client.page.asking import ASK_USER, Asker
from pagehand.assistant.client.page.tab import Tab
from pagehand.assistant.protocol.fields import present

_LEAVING_POLL_SECONDS = 0.05
#: The built-in action whose result describes a page that a step has loaded.
_READ_PAGE = "read_page"


class View(NamedTuple):
    """What the page showed and offered at one moment."""

    shown: object
    actions: set[str]


class Page:
    """All the conversations of a controller share it. It has an `asker` if the model may put questions to the user."""

    def __init__(self, runtime: ActionRuntime, tab: Tab, asker: Asker | None, navigation_seconds: float) -> None:
        self.runtime, self.tab, self.asker, self._navigation_seconds = runtime, tab, asker, navigation_seconds

    @property
    def routes(self) -> list[str]:
        """The names of the present page: the route that its actions state, and its address."""
        return [route for route in ((self.runtime.page_context() or {}).get("route"), self.tab.route) if route]

    def runtime_for(self, name: str) -> ActionRuntime:
        """The runtime that answers calls of this name. A page's own `ask_user` takes the place of ours."""
        return self.asker.runtime if self.asker and name == ASK_USER and not self.runtime.has(name) else self.runtime

    def view(self) -> View:
        return View(self.tab.current_view(), self._action_names())

    def context(self) -> dict[str, Any] | None:
        """What every request tells the model of where the user is. What the page's own code says comes first."""
        user = present(user=self.tab.describe_user() or None, selection=self.tab.selection() or None)
        return self.tab.describe() | (self.runtime.page_context() or {}) | user or None

    async def describe(self) -> dict[str, Any]:
        """What the model is told of a page that one of its steps has loaded."""
        read = await self.runtime.execute(name=_READ_PAGE, grants=False) if self.runtime.has(_READ_PAGE) else None
        result = read and read.to_json().get("result")
        if isinstance(result, dict):
            return result
        address = {name: mask_secrets(text) for name, text in self.tab.describe().items()}
        return address | present(page=self.runtime.page_context())

    async def sleep(self, seconds: float | None, signal: AbortSignal) -> None:
        """Wait, but no longer than until the tab says that there may be news. With None, wait only for that."""
        woken = asyncio.Event()
        await _wait(woken, self.tab.on_wake(woken.set), seconds, signal)

    async def wait_for_action(self, is_awaited: Callable[[str], bool], seconds: float, signal: AbortSignal) -> bool:
        """Whether an awaited action is registered now, or comes within `seconds`."""
        arrived = asyncio.Event()

        def check() -> None:
            if any(map(is_awaited, self._action_names())):
                arrived.set()

        check()
        return await _wait(arrived, self.runtime.observe(on_change=check), seconds, signal)

    async def wait_for_next_view(self, before: View, signal: AbortSignal) -> None:
        """Wait for a new action, so that the model is offered the next view's actions and not the last one's."""
        await self.wait_for_action(lambda name: name not in before.actions, self._navigation_seconds, signal)

    async def wait_until_settled(self, before: View, signal: AbortSignal, *, is_patient: bool) -> None:
        """Every action is given a moment. If the view has changed by then, its code may still be downloading."""
        has_new = await self.wait_for_action(lambda name: name not in before.actions, self.tab.settle_seconds, signal)
        if is_patient and not has_new and not self.tab.is_leaving and self.view() != before:
            await self.wait_for_next_view(before, signal)

    async def wait_while_leaving(self, signal: AbortSignal) -> bool:
        """True if it had to wait. It then returns only if the page stayed after all, or was restored by Back."""
        was_leaving = self.tab.is_leaving
        while self.tab.is_leaving:
            await signal.sleep(_LEAVING_POLL_SECONDS)
        return was_leaving

    def _action_names(self) -> set[str]:
        return {action["name"] for action in self.runtime.list()}


async def _wait(event: asyncio.Event, unlisten: Callable[[], Any], seconds: float | None, signal: AbortSignal) -> bool:
    try:
        with suppress(DeadlinePassed):
            await bounded(event.wait(), signal=signal, seconds=seconds)
    finally:
        unlisten()
    return event.is_set()
