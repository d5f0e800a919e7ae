"""Waits for the page to show its next view, so that the model is offered that view's actions and not the last one's."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress

from pagehand._shared.abort import AbortSignal, DeadlinePassed, bounded
from pagehand.actions import ActionRuntime
from pagehand.assistant.client.tab import Tab

_LEAVING_POLL_SECONDS = 0.05


def action_names(runtime: ActionRuntime | None) -> set[str]:
    return {action["name"] for action in runtime.list()} if runtime else set()


async def wait_for_action(
    runtime: ActionRuntime | None, is_awaited: Callable[[str], bool], seconds: float, signal: AbortSignal
) -> bool:
    """Whether an awaited action is registered now, or comes within `seconds`."""
    if runtime is None:
        return False
    arrived = asyncio.Event()

    def check() -> None:
        if any(map(is_awaited, action_names(runtime))):
            arrived.set()

    unobserve = runtime.observe(on_change=check)
    check()
    try:
        with suppress(DeadlinePassed):
            await bounded(arrived.wait(), signal=signal, seconds=seconds)
    finally:
        unobserve()
    return arrived.is_set()


async def wait_while_leaving(tab: Tab, signal: AbortSignal) -> bool:
    """True if it had to wait. It then returns only if the page stayed after all, or was restored by Back."""
    was_leaving = tab.is_leaving
    while tab.is_leaving:
        await signal.sleep(_LEAVING_POLL_SECONDS)
    return was_leaving


class ViewBefore:
    """The page as it was before an action ran."""

    def __init__(self, runtime: ActionRuntime | None, tab: Tab) -> None:
        self._runtime, self._tab = runtime, tab
        self._names: Collection[str] = action_names(runtime)
        self._view = tab.current_view()

    async def wait_for_new_action(self, seconds: float, signal: AbortSignal) -> bool:
        return await wait_for_action(self._runtime, lambda name: name not in self._names, seconds, signal)

    async def wait_until_settled(self, patience_seconds: float, signal: AbortSignal) -> None:
        """Every action is given a moment. If the view has changed by then, its code may still be downloading."""
        if await self.wait_for_new_action(self._tab.settle_seconds, signal) or self._tab.is_leaving:
            return
        if self._tab.current_view() != self._view or action_names(self._runtime) != self._names:
            await self.wait_for_new_action(patience_seconds, signal)
