"""Keeps a tab's copy of the messages in step with the record, and fetches only those that it lacks."""

from dataclasses import replace
from typing import cast

from pagehand.assistant.client.state import AssistantState
from pagehand.assistant.protocol.backend import Backend, WindowedBackend
from pagehand.assistant.protocol.turn_state import TurnState
from pagehand.assistant.protocol.view import ConversationView, MessageWindow

_MESSAGES_PER_REQUEST = 500


class MessageReader:
    """Reads into `state`. With a `page_size` it starts with that many of the latest messages, or else with all."""

    def __init__(self, backend: Backend, state: AssistantState, page_size: int | None) -> None:
        self._backend, self._state, self._page_size = backend, state, page_size
        #: How many of `state.messages` were read from the record. Any after those came as events of our own requests,
        #: and messages from another tab may be missing between them.
        self._read_count = 0
        self._corrections = 0

    async def read_latest(self) -> ConversationView | None:
        """The conversation now. Its messages go from the first one that this tab shows to the very last."""
        state = self._state
        if self._read_count:
            # The last message that we have is asked for again. If it differs, the conversation was rewritten.
            known = state.messages[self._read_count - 1]
            view = await self._fetch(start=(start := state._offset + self._read_count - 1))
            if view is None:
                return None
            is_same = view.offset == start and [each.id for each in view.record.messages[:1]] == [known.id]
            if is_same and TurnState.read(view.record).corrections == self._corrections:
                messages = state.messages[: start - state._offset] + view.record.messages
                return replace(view, record=replace(view.record, messages=messages), offset=state._offset)
        return await self._fetch(at_least=self._page_size and max(self._page_size, len(state.messages)))

    def note_shown(self, view: ConversationView | None) -> None:
        """The state now shows this answer of `read_latest`."""
        self._read_count = len(view.record.messages) if view else 0
        self._corrections = TurnState.read(view.record).corrections if view else 0

    async def read_earlier(self) -> None:
        """Put one more page of messages before those that are shown."""
        state, end = self._state, self._state._offset
        view = await self._fetch(end=end, at_least=self._page_size)
        if view and state._offset == end == view.offset + len(view.record.messages):
            state._add_earlier(view.record.messages)
            self._read_count += len(view.record.messages)

    async def read_status(self) -> ConversationView | None:
        """The conversation now, with as few of its messages as the backend will give."""
        return await self._load(MessageWindow(start=self._state._offset + len(self._state.messages), limit=1))

    async def _fetch(
        self, *, start: int = 0, end: int | None = None, at_least: int | None = None
    ) -> ConversationView | None:
        """A backend may give fewer messages than we ask for, so we go on backwards until we have enough."""
        window = MessageWindow(
            start=start, end=end, limit=min(at_least or _MESSAGES_PER_REQUEST, _MESSAGES_PER_REQUEST)
        )
        view = await self._load(window)
        while view and view.offset > start and (at_least is None or len(view.record.messages) < at_least):
            earlier = await self._load(replace(window, end=view.offset))
            if earlier is None or earlier.offset >= view.offset:
                return None  # The conversation was deleted meanwhile.
            messages = earlier.record.messages + view.record.messages
            view = replace(view, record=replace(view.record, messages=messages), offset=earlier.offset)
        return view

    async def _load(self, window: MessageWindow) -> ConversationView | None:
        if _gives_windows(self._backend):
            return await cast(WindowedBackend, self._backend).load_window(self._state.conversation_id, window)
        view = await self._backend.load(self._state.conversation_id)
        return view and view.within(window)


def _gives_windows(backend: Backend) -> bool:
    """A host's subclass that overrides only `load` expects that to be called, so it does not count."""
    for ancestor in type(backend).__mro__:
        if defined := vars(ancestor).keys() & {"load", "load_window"}:
            return "load_window" in defined
    return False
