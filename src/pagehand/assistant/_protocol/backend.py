"""What a controller talks to. The methods mirror the server's routes, and raise only AssistantError."""

from collections.abc import Sequence
from typing import Protocol

from pagehand.assistant._protocol.events import EventListener
from pagehand.assistant._protocol.records import ConversationSummary
from pagehand.assistant._protocol.turn_request import TurnRequest
from pagehand.assistant._protocol.view import ConversationView


class Backend(Protocol):
    async def turn(self, request: TurnRequest, on_event: EventListener) -> None:
        """Return when the turn is over or must wait. `turn_started` says that the request was accepted and stored."""

    async def claim(self, conversation_id: str, call_id: str, claim_id: str) -> bool:
        """True for one claim id only, however many tabs ask. Asking again with that id renews the claim."""

    async def stop(self, conversation_id: str) -> None: ...

    async def note_undo(self, conversation_id: str, call_ids: Sequence[str]) -> None: ...

    async def conversations(self) -> list[ConversationSummary]: ...

    async def load(self, conversation_id: str) -> ConversationView | None: ...

    async def delete(self, conversation_id: str) -> None: ...
