"""What a chat surface draws. It holds nothing itself: each field reads from its owner, as that is now."""

from operator import attrgetter
from typing import Any, Final

from pagehand._shared.json_form import camel, json_value
from pagehand.actions import Suggestion, UndoResult
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.items import ChatStatus, Question, Retrying, Step
from pagehand.assistant.client.turn.commands import Commands
from pagehand.assistant.protocol.attachments import Attachment
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.events import Rating
from pagehand.assistant.protocol.records import Message
from pagehand.assistant.protocol.turn_state import Usage


def _from(path: str) -> Any:
    return property(attrgetter(path))


class AssistantState:
    """All that a chat surface draws of one conversation. web/pagehand.d.ts says what each field holds."""

    conversation_id: Final[str] = _from("_conversation.id")
    status: Final[ChatStatus] = _from("_commands.status")
    last_undo: Final[UndoResult | None] = _from("_commands.undoing.outcome")
    error: Final[AssistantError | None] = _from("_conversation.notice.shown")
    ratings: Final[dict[str, Rating]] = _from("_conversation.ratings")
    can_attach: Final[bool] = _from("_conversation.uploads.is_possible")
    attachments: Final[list[Attachment]] = _from("_conversation.uploads.attached")
    uploading: Final[list[str]] = _from("_conversation.uploads.on_their_way")
    attachment_error: Final[str | None] = _from("_conversation.uploads.error")
    messages: Final[list[Message]] = _from("_transcript.messages")
    #: In the order of the transcript. A delta does not make a new list.
    steps: Final[list[Step]] = _from("_transcript.steps")
    #: These two are only ever added to. The next reply gets new lists, so a reader can keep its place in them.
    draft_pieces: Final[list[str]] = _from("_transcript.draft_pieces")
    reasoning_pieces: Final[list[str]] = _from("_transcript.reasoning_pieces")
    retrying: Final[Retrying | None] = _from("_transcript.retrying")
    usage: Final[Usage] = _from("_transcript.usage")

    def __init__(self, conversation: Conversation, commands: Commands) -> None:
        self._conversation, self._transcript, self._commands = conversation, conversation.transcript, commands

    @property
    def has_earlier(self) -> bool:
        return self._transcript.offset > 0

    @property
    def draft(self) -> str:
        return "".join(self.draft_pieces)

    @property
    def reasoning(self) -> str:
        return "".join(self.reasoning_pieces)

    @property
    def questions(self) -> list[Question]:
        return [card.question] if (card := self._commands.card) and card.question else self._transcript.approvals

    @property
    def suggestions(self) -> list[Suggestion]:
        """What the page's present view offers to ask. There are none once the conversation has begun."""
        return self._conversation.page.runtime.suggestions() if self.status == "idle" and not self.messages else []

    @property
    def undoable_steps(self) -> list[Step]:
        return self._commands.undoing.steps if self.status == "idle" else []

    @property
    def can_undo(self) -> bool:
        return bool(self.undoable_steps)

    @property
    def can_skip_undo(self) -> bool:
        return self.status == "idle" and self._commands.undoing.can_skip

    @property
    def can_pause(self) -> bool:
        """Whether a job is running on this page, and has not been asked to pause."""
        return self.status == "running" and (job := self._commands.job) is not None and not job.is_paused

    @property
    def undo_route(self) -> str | None:
        return self._commands.undoing.route_for(steps[-1]) if (steps := self.undoable_steps) else None

    def to_json(self) -> dict[str, Any]:
        """Every field but the pieces, which `draft` and `reasoning` give joined."""
        names = [name for name, field in vars(AssistantState).items() if isinstance(field, property)]
        return {camel(name): json_value(getattr(self, name)) for name in names if not name.endswith("_pieces")}


def has_begun(state: AssistantState) -> bool:
    """A conversation that was never stored has not, and one that could not be loaded has."""
    return bool(state.messages or state.error or state.status != "idle")
