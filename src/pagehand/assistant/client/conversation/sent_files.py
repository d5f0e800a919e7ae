"""The files of a conversation's messages, as a page action gets them. One that is still in the composer is none."""

from collections.abc import Awaitable, Iterable
from typing import TypeVar, cast

from pagehand.actions import ActionError
from pagehand.actions.calls.files import SentFile
from pagehand.assistant.client.conversation.reader import Reader
from pagehand.assistant.client.conversation.transcript import Transcript
from pagehand.assistant.protocol.backend import AttachmentBackend, Backend
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.records import Message

T = TypeVar("T")


class SentFiles:
    def __init__(self, backend: Backend, conversation_id: str, transcript: Transcript) -> None:
        self._backend, self._id, self._transcript = backend, conversation_id, transcript
        #: How many messages came before those that the tab has, when we last fetched them, and their files.
        self._earlier: tuple[int, list[SentFile]] = 0, []

    async def all(self) -> list[SentFile]:
        offset, shown = self._transcript.offset, _files_in(self._transcript.messages)
        if offset != self._earlier[0]:
            view = await _fetched(Reader(self._backend, self._id, 0).fetch(end=offset)) if offset else None
            self._earlier = offset, _files_in(view.record.messages if view else ())
        return list(dict.fromkeys(self._earlier[1] + shown))

    async def read(self, file: SentFile) -> bytes:
        return await _fetched(cast(AttachmentBackend, self._backend).download(self._id, file.id))


def _files_in(messages: Iterable[Message]) -> list[SentFile]:
    return [
        SentFile(file.original_id or file.id, file.name, file.media_type if file.is_picture else "")
        for message in messages
        for file in message.attachments
    ]


async def _fetched(request: Awaitable[T]) -> T:
    try:
        return await request
    except AssistantError as error:
        raise ActionError(f"The attached file could not be fetched: {error.message}") from error
