"""Fetches parts of a stored conversation. It keeps nothing itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

from pagehand.assistant.protocol.backend import Backend, WindowedBackend
from pagehand.assistant.protocol.turn_state import TurnState
from pagehand.assistant.protocol.view import ConversationView, MessageWindow

_MESSAGES_PER_REQUEST = 500


@dataclass(frozen=True, slots=True)
class Reader:
    """It starts with `page_size` of the latest messages, or with all if that is zero."""

    backend: Backend
    conversation_id: str
    page_size: int

    async def latest(self, known: Callable[[], ConversationView | None], shown: int) -> ConversationView | None:
        """The conversation now, from the first message that is `known`. Earlier ones may become known meanwhile."""
        if (before := known()) and before.record.messages:
            # The last message that we have is asked for again. If it differs, the conversation was rewritten.
            start = before.offset + len(before.record.messages) - 1
            if (view := await self.fetch(start=start)) is None:
                return None
            is_same = [each.id for each in view.record.messages[:1]] == [before.record.messages[-1].id]
            is_corrected = TurnState.read(view.record).corrections != TurnState.read(before.record).corrections
            if is_same and view.offset == start and not is_corrected:
                return joined(known() or before, view)
        return await self.fetch(at_least=self.page_size and max(self.page_size, shown))

    async def fetch(self, *, start: int = 0, end: int | None = None, at_least: int = 0) -> ConversationView | None:
        """A backend may give fewer messages than we ask for, so we go on backwards until we have enough, or all."""
        limit = min(at_least or _MESSAGES_PER_REQUEST, _MESSAGES_PER_REQUEST)
        view = await self.load(window := MessageWindow(start=start, end=end, limit=limit))
        while view and view.offset > start and (not at_least or len(view.record.messages) < at_least):
            earlier = await self.load(replace(window, end=view.offset))
            if earlier is None or earlier.offset >= view.offset:
                return None  # The conversation was deleted meanwhile.
            view = joined(earlier, view)
        return view

    async def load(self, window: MessageWindow) -> ConversationView | None:
        if hasattr(self.backend, "load_window"):
            return await cast(WindowedBackend, self.backend).load_window(self.conversation_id, window)
        view = await self.backend.load(self.conversation_id)
        return view and view.within(window)


def joined(earlier: ConversationView, view: ConversationView) -> ConversationView:
    """`view`, with those messages of `earlier` that come before its own."""
    messages = earlier.record.messages[: view.offset - earlier.offset] + view.record.messages
    return replace(view, record=replace(view.record, messages=messages), offset=earlier.offset)
