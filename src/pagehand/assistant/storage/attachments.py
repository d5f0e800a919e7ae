"""Where attached files are kept, apart from the conversation's record."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from pagehand.assistant.protocol.attachments import AttachedFile, Attachment
from pagehand.assistant.protocol.context import Owner


class StoredAttachment(NamedTuple):
    """What a store lists of a file. `expires_at` is None once the file was sent with a message."""

    conversation_id: str
    attachment: Attachment
    expires_at: str | None


class AttachmentStorage(Protocol):
    """Keeps files by owner, conversation and id. Times are ISO 8601 in UTC, so they compare as text."""

    async def put(self, owner: Owner, conversation_id: str, file: AttachedFile, expires_at: str) -> None:
        """Store a file under a new id."""

    async def get(self, owner: Owner, conversation_id: str, attachment_id: str) -> AttachedFile | None:
        """The file, or None if there is none."""

    async def list(self, owner: Owner) -> Sequence[StoredAttachment]:
        """All the owner's files, without their content."""

    async def keep(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        """These files no longer expire. An unknown id is ignored."""

    async def delete(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        """Remove these files. An unknown id is ignored."""

    async def delete_expired(self, now: str) -> None:
        """Remove every owner's files that expire before `now`."""


class MemoryAttachments:
    """An `AttachmentStorage` that lasts as long as the process."""

    def __init__(self) -> None:
        self._files: dict[tuple[Owner, str, str], tuple[AttachedFile, str | None]] = {}

    async def put(self, owner: Owner, conversation_id: str, file: AttachedFile, expires_at: str) -> None:
        self._files[owner, conversation_id, file.attachment.id] = file, expires_at

    async def get(self, owner: Owner, conversation_id: str, attachment_id: str) -> AttachedFile | None:
        return self._files.get((owner, conversation_id, attachment_id), (None, None))[0]

    async def list(self, owner: Owner) -> Sequence[StoredAttachment]:
        return [
            StoredAttachment(key[1], file.attachment, due)
            for key, (file, due) in self._files.items()
            if key[0] == owner
        ]

    async def keep(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        for key in self._files.keys() & {(owner, conversation_id, each) for each in attachment_ids}:
            self._files[key] = self._files[key][0], None

    async def delete(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        for attachment_id in attachment_ids:
            self._files.pop((owner, conversation_id, attachment_id), None)

    async def delete_expired(self, now: str) -> None:
        self._files = {key: (file, due) for key, (file, due) in self._files.items() if due is None or due >= now}
