"""The files that will go with the user's next message. They outlive the page, as the draft does."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import cast

from pagehand.assistant.client.page.page import Page
from pagehand.assistant.client.page.tab import Kept
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.attachments import (
    GIVES_FILES,
    MAX_FILES_PER_MESSAGE,
    Attachment,
    check_size,
    refused_file,
)
from pagehand.assistant.protocol.backend import AnyFileBackend, Backend
from pagehand.assistant.protocol.errors import AssistantError, as_assistant_error
from pagehand.assistant.protocol.records import Message
from pagehand.messages import gettext

UPLOADS_VERSION = 1

#: A file's content, or its size and a function that reads it, so that a huge one is refused unread.
Content = bytes | tuple[int, Callable[[], Awaitable[bytes]]]


class Uploads:
    """Owns the files that are `attached`, the names of those `on_their_way`, and the `error` of one that failed."""

    def __init__(self, backend: Backend, page: Page, conversation_id: str, changed: Callable[[], None]) -> None:
        self.is_possible, self._backend = hasattr(backend, "upload"), cast(AnyFileBackend, backend)
        self._id, self._changed, self._runtime = conversation_id, changed, page.runtime
        self._kept = Kept(page.tab, f"uploads/{conversation_id}", UPLOADS_VERSION)
        self._under_way: set[asyncio.Future[bool]] = set()
        self.attached = self._kept.read(lambda kept: [*map(Attachment.from_json, kept.take("attachments", list))]) or []
        self.on_their_way: list[str] = []
        self.error: str | None = None

    def add(self, name: str, content: Content) -> Awaitable[bool]:
        """Begin to upload a file. The result says whether it was attached."""
        if not self._under_way:  # Of files that were chosen together, one's refusal must outlast another's start.
            self.error = None
        has_room = len(self.attached) + len(self.on_their_way) < MAX_FILES_PER_MESSAGE
        self.on_their_way = [*self.on_their_way, name]
        self._under_way.add(upload := asyncio.ensure_future(self._upload(name, content, has_room)))
        upload.add_done_callback(self._under_way.discard)
        self._changed()
        return asyncio.shield(upload)

    async def remove(self, attachment_id: str) -> None:
        """Take a file off the coming message."""
        self.error = None
        if self.is_possible and any(each.id == attachment_id for each in self.attached):
            self._keep([each for each in self.attached if each.id != attachment_id])
            self._changed()
            with suppress(AssistantError):  # Then it expires instead.
                await self._backend.discard_upload(self._id, attachment_id)

    async def read(self, attachment_id: str) -> bytes | None:
        """A file's content, or None with the cause in `error`."""
        try:
            return await self._backend.download(self._id, attachment_id) if self.is_possible else None
        except Exception as error:
            self.error = as_assistant_error(error).message
            self._changed()
            return None

    async def ids_to_send(self) -> list[str]:
        """Wait for the uploads under way. If one fails, the message must not go without it, so this raises."""
        if self._under_way and not all(await asyncio.shield(asyncio.gather(*self._under_way))):
            raise AssistantError(
                errors.BAD_REQUEST, gettext("The message was not sent, since a file could not be attached.")
            )
        self.error = None
        return [attachment.id for attachment in self.attached]

    def forget_sent(self, messages: list[Message]) -> None:
        """Drop the files that a stored message holds. That also covers a message whose answer was lost."""
        if self.attached:
            sent = {each.id for message in messages for each in message.attachments}
            self._keep([each for each in self.attached if each.id not in sent])

    async def _upload(self, name: str, content: Content, has_room: bool) -> bool:
        try:
            if not self.is_possible:
                raise refused_file(name, gettext("This assistant takes no files."))
            if not has_room:
                raise refused_file(
                    name, gettext("A message can have at most {limit} files.", limit=MAX_FILES_PER_MESSAGE)
                )
            check_size(name, len(content) if isinstance(content, bytes) else content[0])
            data = content if isinstance(content, bytes) else await content[1]()
            takes_any = self._runtime.has(GIVES_FILES) and hasattr(self._backend, "upload_any")
            attachment = await (self._backend.upload_any if takes_any else self._backend.upload)(self._id, name, data)
            self._keep([*self.attached, attachment])
        except Exception as error:
            self.error = " ".join(filter(None, (self.error, as_assistant_error(error).message)))
            return False
        finally:
            self.on_their_way = list(self.on_their_way)
            self.on_their_way.remove(name)
            self._changed()
        return True

    def _keep(self, attached: list[Attachment]) -> None:
        if attached != self.attached:
            self.attached = attached
            self._kept.write({"attachments": [each.to_json() for each in attached]} if attached else None)
