"""Puts attached files into the messages of a run, and takes them out again before the thread is stored."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from pagehand.assistant.agui.messages import Wire
from pagehand.assistant.engine import with_files_described
from pagehand.assistant.protocol.records import Message
from pagehand.model import FilePart


class RunFiles:
    """The files of one run. In the thread, a user's message has only its text, and the id that the record gives it."""

    def __init__(self, transcript: Sequence[Message], contents: Mapping[str, bytes]) -> None:
        self._plain = {message.id: message.content for message in transcript if message.attachments}
        # An agent does not say why it failed. So that a file which it cannot take does not fail every later run, the
        # images and PDFs of a message that got no reply are not sent again.
        unanswered = (each for each, following in pairwise(transcript) if following.role == "user")
        left_out = {file.id for message in unanswered for file in message.attachments if file.is_picture}
        sendable = {file_id: data for file_id, data in contents.items() if file_id not in left_out}
        self._whole = {each.id: _content(each, sendable) for each in transcript if each.attachments}

    def put_in(self, messages: list[Wire]) -> list[Wire]:
        """The messages to send."""
        return [
            {**each, "content": self._whole[each["id"]]} if each["id"] in self._whole else each for each in messages
        ]

    def take_out(self, messages: list[Wire]) -> list[Wire]:
        """The messages to store. An agent's snapshot may have given ours back whole, and under new ids."""
        return [self._as_stored(message) if message["role"] == "user" else message for message in messages]

    def _as_stored(self, message: Wire) -> Wire:
        for own_id, whole in self._whole.items():
            if message["id"] == own_id or _text_in(message.get("content")) == _text_in(whole):
                return {**message, "id": own_id, "content": self._plain[own_id]}
        return message


def _content(message: Message, contents: Mapping[str, bytes]) -> str | list[Wire]:
    described = with_files_described(message, contents)
    files = [FilePart(each.name, each.media_type, contents[each.id]) for each in described.attachments]
    parts: list[Wire] = [
        {
            "type": "image" if file.is_image else "document",
            "source": {"type": "data", "value": file.base64, "mimeType": file.media_type},
        }
        for file in files
    ]
    return [*parts, {"type": "text", "text": described.content}] if parts else described.content


def _text_in(content: Any) -> object:
    return (
        [part.get("text") for part in content if isinstance(part, dict) and "text" in part]
        if isinstance(content, list)
        else [content]
    )
