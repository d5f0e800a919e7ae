"""What a conversation's cards have shown of its open calls, and what the user has made of that.

The tab keeps what was shown and what was edited, so both are still known after a reload. An answer is not kept: the
next page asks again.
"""

from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.page.tab import Kept
from pagehand.assistant.protocol.history import open_calls

SHOWN_VERSION = 1


class Covered:
    """Only a `Card` reads it or adds to it. Each collection is by the ids of calls."""

    def __init__(self, conversation: Conversation) -> None:
        #: The calls that a declined card showed, with the user's reason. That no covers them.
        self.declined: dict[str, str | None] = {}
        #: The calls that an approved card could not show. That yes does not cover them.
        self.left_off: set[str] = set()
        self._transcript = conversation.transcript
        self._kept = Kept(conversation.page.tab, f"shown/{conversation.id}", SHOWN_VERSION)
        kept = self._kept.read(lambda fields: (fields.take("labels", dict), fields.take("edits", dict)))
        #: The calls that a card has shown, each with its label, and the arguments of those that the user has edited.
        self.labels: dict[str, str | None] = kept[0] if kept else {}
        self.edits: dict[str, dict[str, Any]] = kept[1] if kept else {}

    def note_shown(self, labels: dict[str, str | None]) -> None:
        self.labels |= labels
        self._keep()

    def set_edits(self, edits: dict[str, dict[str, Any]]) -> None:
        """Arguments that are the model's own again are no edit."""
        as_called = {call.id: call.arguments for call in open_calls(self._transcript.messages)}
        self.edits = {key: args for key, args in edits.items() if not jsondata.same(args, as_called.get(key))}
        self._keep()

    def forget(self, call_id: str) -> None:
        """The call has just got its result."""
        if call_id in self.labels:
            self._keep(without=call_id)

    def _keep(self, without: str | None = None) -> None:
        ids = {call.id for call in open_calls(self._transcript.messages)} - {without}
        self.labels = {call_id: label for call_id, label in self.labels.items() if call_id in ids}
        self.edits = {call_id: args for call_id, args in self.edits.items() if call_id in ids}
        self._kept.write({"labels": self.labels, "edits": self.edits} if self.labels else None)
