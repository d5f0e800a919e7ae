"""What a controller talks to. The methods mirror the server's routes, and raise only AssistantError."""

from collections.abc import Sequence
from typing import Any, Protocol

from pagehand.actions import UndoResult
from pagehand.assistant.protocol.attachments import Attachment
from pagehand.assistant.protocol.checkpoints import Checkpoint
from pagehand.assistant.protocol.events import EventListener, Rating
from pagehand.assistant.protocol.records import ConversationSummary
from pagehand.assistant.protocol.turn_request import TurnRequest
from pagehand.assistant.protocol.view import ConversationView, MessageWindow

#: A tab renews its claim while the action runs. Once a claim is this old, the tab is taken to be gone.
CLAIM_MS = 3_000


class Backend(Protocol):
    """Runs one user's turns and keeps their conversations, in this process or somewhere else."""

    async def turn(self, request: TurnRequest, on_event: EventListener) -> None:
        """Return when the turn is over or must wait. `turn_started` says that the request was accepted and stored."""

    async def claim(self, conversation_id: str, call_id: str, claim_id: str) -> bool:
        """True for one claim id only, however many tabs ask. Asking again with that id renews the claim."""

    async def stop(self, conversation_id: str) -> None:
        """End the turn, whether it is running or waiting."""

    async def note_undo(self, conversation_id: str, call_ids: Sequence[str]) -> None:
        """Record that the user has undone these calls, so that the model hears of it."""

    async def conversations(self) -> list[ConversationSummary]:
        """The user's conversations, the latest first."""

    async def load(self, conversation_id: str) -> ConversationView | None:
        """The whole conversation, or None if the user has none with this id."""

    async def delete(self, conversation_id: str) -> None:
        """Stop the conversation's turn, and remove the conversation."""


class WindowedBackend(Backend, Protocol):
    """A backend that can give a part of a conversation. A controller then fetches only the messages that it lacks."""

    async def load_window(self, conversation_id: str, window: MessageWindow) -> ConversationView | None:
        """As `load`, cut down with `view.within(window)`."""


class ReversingBackend(Backend, Protocol):
    """A backend that stores reversals, so that Undo outlives the page. Each runs at most once, whoever asks."""

    async def reverse(self, conversation_id: str, call_id: str) -> UndoResult:
        """Run the reversal that a host's tool recorded for this call."""

    async def claim_reversal(self, conversation_id: str, call_id: str) -> UndoResult:
        """Ask to run the reversal that a page recorded for this call. Only the asker whose result is `ok` may."""


class SkippingBackend(ReversingBackend, Protocol):
    """A backend that lets the user pass over a stored reversal which cannot run."""

    async def skip_reversal(self, conversation_id: str, call_id: str) -> None:
        """Give up this call's reversal for good, so that earlier ones can run."""


class CheckpointBackend(Backend, Protocol):
    """A backend that can run jobs, which outlast their page."""

    async def checkpoint(self, conversation_id: str, call_id: str, claim_id: str, checkpoint: Checkpoint) -> bool:
        """As `claim`, and store the checkpoint. True only for the one that follows the last, whoever claimed that."""


class RenamingBackend(Backend, Protocol):
    """A backend whose conversations the user can rename."""

    async def rename(self, conversation_id: str, title: str) -> None:
        """Give the conversation a new title."""


class SearchingBackend(Backend, Protocol):
    """A backend that can search conversations where they are kept. Without it, a controller fetches each one."""

    async def search(self, text: str, conversation_ids: Sequence[str]) -> dict[str, str]:
        """An excerpt of each of these conversations that holds every word of the text, by its id."""


class RatingBackend(Backend, Protocol):
    """A backend that wants to hear what users think of its replies."""

    async def rate(self, conversation_id: str, message_id: str, rating: Rating | None) -> None:
        """None takes an earlier rating back."""


class AttachmentBackend(Backend, Protocol):
    """A backend that takes files. The conversation need not be stored yet."""

    async def upload(self, conversation_id: str, name: str, data: bytes) -> Attachment:
        """Store a file until a message names its id, or until it expires."""

    async def download(self, conversation_id: str, attachment_id: str) -> bytes:
        """The content of one of the conversation's files."""

    async def discard_upload(self, conversation_id: str, attachment_id: str) -> None:
        """Remove a file that no message has named. One that was sent stays."""


class AnyFileBackend(AttachmentBackend, Protocol):
    """A backend that also keeps files which its model cannot read, so that they can be given to a page."""

    async def upload_any(self, conversation_id: str, name: str, data: bytes) -> Attachment:
        """As `upload`. Such a file comes back with the cause in `unread`."""


class TableBackend(Backend, Protocol):
    """A backend that keeps tables. They cross as `pagehand.tables.packing` writes them."""

    async def query_tables(self, conversation_id: str, sql: str) -> bytes:
        """All the rows of one SELECT over the conversation's tables."""

    async def save_table(self, conversation_id: str, name: str | None, table: bytes) -> dict[str, Any]:
        """Store a table in the conversation, and give its summary."""
