"""The files that will go with the user's next message. They outlive the page, as the draft does."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import cast

from pagehand.assistant.client.state import AssistantState
from pagehand.assistant.client.tab import Tab
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.attachments import MAX_FILES_PER_MESSAGE, Attachment, check_size, refused_file
from pagehand.assistant.protocol.backend import AttachmentBackend, Backend
from pagehand.assistant.protocol.errors import AssistantError, as_assistant_error, refuse_newer
from pagehand.assistant.protocol.fields import Fields, read_stored, write_stored

logger = logging.getLogger("pagehand")

UPLOADS_VERSION = 1

#: A file's content, or its size and a function that reads it, so that a huge one is refused unread.
Content = bytes | tuple[int, Callable[[], Awaitable[bytes]]]


class Uploads:
    """Keeps `attachments`, `uploading` and `attachment_error` of one conversation's state."""

    def __init__(self, backend: Backend, tab: Tab, state: AssistantState, changed: Callable[[], None]) -> None:
        self._backend = cast(AttachmentBackend, backend) if hasattr(backend, "upload") else None
        self._tab, self._state, self._changed = tab, state, changed
        self._name = f"uploads/{state.conversation_id}"
        self._under_way: set[asyncio.Future[bool]] = set()
        state.can_attach = self._backend is not None
        try:
            if text := tab.recall(self._name):
                fields = Fields(read_stored(text), "uploads")
                refuse_newer("The version of the uploads", fields.take("version", int), UPLOADS_VERSION)
                state.attachments = list(map(Attachment.from_json, fields.take("attachments", list)))
        except (ValueError, AssistantError) as error:
            logger.warning("The files that this tab had attached could not be read: %s", error)

    def add(self, name: str, content: Content) -> Awaitable[bool]:
        """Begin to upload a file. The result says whether it was attached."""
        if not self._under_way:  # Of files that were chosen together, one's refusal must outlast another's start.
            self._state.attachment_error = None
        has_room = len(self._state.attachments) + len(self._state.uploading) < MAX_FILES_PER_MESSAGE
        self._state.uploading = [*self._state.uploading, name]
        self._under_way.add(upload := asyncio.ensure_future(self._upload(name, content, has_room)))
        upload.add_done_callback(self._under_way.discard)
        self._changed()
        return asyncio.shield(upload)

    async def remove(self, attachment_id: str) -> None:
        """Take a file off the coming message."""
        self._state.attachment_error = None
        if self._backend and any(each.id == attachment_id for each in self._state.attachments):
            self._keep([each for each in self._state.attachments if each.id != attachment_id])
            self._changed()
            with suppress(AssistantError):  # Then it expires instead.
                await self._backend.discard_upload(self._state.conversation_id, attachment_id)

    async def read(self, attachment_id: str) -> bytes | None:
        """A file's content, or None with the cause in `attachment_error`."""
        try:
            return await self._backend.download(self._state.conversation_id, attachment_id) if self._backend else None
        except Exception as error:
            self._state.attachment_error = as_assistant_error(error).message
            self._changed()
            return None

    async def ids_to_send(self) -> list[str]:
        """Wait for the uploads under way. If one fails, the message must not go without it, so this raises."""
        if self._under_way and not all(await asyncio.shield(asyncio.gather(*self._under_way))):
            raise AssistantError(errors.BAD_REQUEST, "The message was not sent, since a file could not be attached.")
        self._state.attachment_error = None
        return [attachment.id for attachment in self._state.attachments]

    def forget_sent(self) -> None:
        """Drop the files that a stored message holds. That also covers a message whose answer was lost."""
        if waiting := self._state.attachments:
            sent = {each.id for message in self._state.messages for each in message.attachments}
            if any(each.id in sent for each in waiting):
                self._keep([each for each in waiting if each.id not in sent])

    async def _upload(self, name: str, content: Content, has_room: bool) -> bool:
        state = self._state
        try:
            if self._backend is None:
                raise refused_file(name, "This assistant takes no files.")
            if not has_room:
                raise refused_file(name, f"A message can have at most {MAX_FILES_PER_MESSAGE} files.")
            check_size(name, len(content) if isinstance(content, bytes) else content[0])
            data = content if isinstance(content, bytes) else await content[1]()
            attachment = await self._backend.upload(state.conversation_id, name, data)
            self._keep([*state.attachments, attachment])
        except Exception as error:
            state.attachment_error = " ".join(filter(None, (state.attachment_error, as_assistant_error(error).message)))
            return False
        finally:
            state.uploading = list(state.uploading)
            state.uploading.remove(name)
            self._changed()
        return True

    def _keep(self, attachments: list[Attachment]) -> None:
        self._state.attachments = attachments
        data = {"version": UPLOADS_VERSION, "attachments": [each.to_json() for each in attachments]}
        self._tab.keep(self._name, write_stored(data) if attachments else "")
