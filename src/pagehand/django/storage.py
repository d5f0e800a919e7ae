"""Conversations, approvals and files in the site's own database. Each race is settled by one conditional statement.

Every transaction begins with a write. SQLite fails one that reads first and then finds another writer, without waiting.
"""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import IntegrityError, router, transaction
from django.db.models import BigIntegerField, Case, F, When
from django.db.models.functions import Greatest

from pagehand.assistant import (
    Approval,
    AttachedFile,
    Attachment,
    ConversationRecord,
    ConversationSummary,
    Owner,
    StoredAttachment,
)
from pagehand.assistant.protocol.errors import conflict
from pagehand.assistant.protocol.fields import read_stored, write_stored
from pagehand.assistant.storage.message_log import Write
from pagehand.django.models import AttachedFile as FileRow, Conversation, Message, PendingApproval, Spending
from pagehand.django.orm import digest, in_storage_thread, owned_by
from pagehand.server.log_store import LogStore, escaped, unescaped
from pagehand.server.spending import Spent

_ROWS_A_STATEMENT = 200


class DjangoDatabase:
    """The storage adapters that `urls` uses. An owner's `user_id` is the primary key of a Django user, as text."""

    def __init__(self) -> None:
        self.conversations = LogStore(_DjangoRows())
        self.approvals = DjangoApprovals()
        self.attachments = DjangoAttachments()
        self.spending = DjangoSpending()


def rows_of(model: Any) -> Any:
    """Also for reading, we use the database that is written to. A replica could hand a turn its own past."""
    return model.objects.using(router.db_for_write(model))


def _atomic() -> Any:
    return transaction.atomic(using=router.db_for_write(Conversation))


class _DjangoRows:
    """The `Rows` of a `LogStore`."""

    @in_storage_thread
    def summaries(self, owner: Owner) -> list[ConversationSummary]:
        rows = rows_of(Conversation).filter(owner_key=digest(*owner)).order_by("-updated_at")
        columns = rows.values_list("conversation_id", "title", "updated_at")
        return [ConversationSummary(*map(unescaped, row)) for row in columns]

    @in_storage_thread
    def read_head(self, owner: Owner, conversation_id: str) -> tuple[str, str] | None:
        rows = rows_of(Conversation).filter(key=digest(*owner, conversation_id)).values_list("revision", "head")
        return next(iter(rows), None)

    @in_storage_thread
    def read_log(self, log: str, start: int, end: int) -> list[str]:
        rows = rows_of(Message).filter(log=log, position__gte=start, position__lt=end)
        return list(rows.order_by("position").values_list("message", flat=True))

    @in_storage_thread
    def write(self, record: ConversationRecord, expected_revision: str | None, write: Write) -> None:
        owner, key = record.owner, digest(*record.owner, record.id)
        head = {"revision": write.revision, "head": write.head}
        head |= {"title": escaped(record.title), "updated_at": escaped(record.updated_at)}
        ids = {
            "app_key": escaped(owner.app_key),
            "owner_id": escaped(owner.user_id),
            "conversation_id": escaped(record.id),
        }
        added = [
            Message(conversation_id=key, log=write.log, position=position, message=text)
            for position, text in enumerate(write.texts, write.start)
        ]
        try:
            with _atomic():
                if expected_revision is None:
                    rows_of(Conversation).create(key=key, **owned_by(owner), **ids, **head)
                elif not rows_of(Conversation).filter(key=key, revision=expected_revision).update(**head):
                    raise conflict()
                if write.replaced_log:
                    rows_of(Message).filter(log=write.replaced_log).delete()
                rows_of(Message).bulk_create(added, batch_size=_ROWS_A_STATEMENT)
        except IntegrityError:  # Another writer has made this conversation, or its user has been deleted.
            raise conflict() from None

    @in_storage_thread
    def delete(self, owner: Owner, conversation_id: str) -> str | None:
        return _delete(key=digest(*owner, conversation_id))

    @in_storage_thread
    def delete_older(self, app_key: str, moment: str, limit: int) -> list[tuple[Owner, str, str]]:
        old = rows_of(Conversation).filter(app_key=escaped(app_key), updated_at__lt=moment)
        # Each takes several statements here, so a batch is kept smaller than it may be.
        batch = old.values_list("key", "owner_id", "conversation_id", "revision")[: min(limit, 50)]
        return [
            (Owner(app_key, unescaped(owner_id)), unescaped(conversation_id), revision)
            for key, owner_id, conversation_id, revision in list(batch)
            if _delete(key=key, revision=revision)
        ]


def _delete(**which: str) -> str | None:
    """Delete one conversation with its messages, and give the revision that it had."""
    rows = rows_of(Conversation).filter(**which)
    with _atomic():
        # This changes nothing. It locks the row, so that no save adds a message while we remove them.
        if not rows.update(revision=F("revision")):
            return None
        revision: str = rows.values_list("revision", flat=True).get()
        rows.delete()
    return revision


class DjangoApprovals:
    """An `ApprovalAdapter` and a `PurgeableApprovals`. Of all who read an approval, the one who deletes it gets it."""

    @in_storage_thread
    def create(self, owner: Owner, approval: Approval) -> None:
        rows_of(PendingApproval).create(
            key=digest(*owner, approval.conversation_id, approval.id),
            conversation_key=digest(*owner, approval.conversation_id),
            approval=write_stored(approval.to_json()),
            **owned_by(owner),
        )

    @in_storage_thread
    def consume(self, owner: Owner, conversation_id: str, approval_id: str) -> Approval | None:
        rows = rows_of(PendingApproval).filter(key=digest(*owner, conversation_id, approval_id))
        found = _approvals_in(rows)  # One in a newer format is refused here, and so is kept.
        return found[0] if found and rows.delete()[0] else None

    @in_storage_thread
    def list_pending(self, owner: Owner, conversation_id: str) -> list[Approval]:
        return _approvals_in(rows_of(PendingApproval).filter(conversation_key=digest(*owner, conversation_id)))

    @in_storage_thread
    def delete_owner(self, owner: Owner) -> None:
        rows_of(PendingApproval).filter(owner_key=digest(*owner)).delete()


class DjangoAttachments:
    """An `AttachmentStorage`, with one row for each file."""

    @in_storage_thread
    def put(self, owner: Owner, conversation_id: str, file: AttachedFile, expires_at: str) -> None:
        rows_of(FileRow).create(
            key=digest(*owner, conversation_id, file.attachment.id),
            conversation_id=escaped(conversation_id),
            expires_at=expires_at,
            attachment=write_stored(file.attachment.to_json()),
            content=file.data,
            **owned_by(owner),
        )

    @in_storage_thread
    def get(self, owner: Owner, conversation_id: str, attachment_id: str) -> AttachedFile | None:
        row = _files(owner, conversation_id, [attachment_id]).first()
        return (
            None if row is None else AttachedFile(Attachment.from_json(read_stored(row.attachment)), bytes(row.content))
        )

    @in_storage_thread
    def list(self, owner: Owner) -> Sequence[StoredAttachment]:
        rows = (
            rows_of(FileRow).filter(owner_key=digest(*owner)).values_list("conversation_id", "attachment", "expires_at")
        )
        return [
            StoredAttachment(unescaped(place), Attachment.from_json(read_stored(text)), due)
            for place, text, due in rows
        ]

    @in_storage_thread
    def keep(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        _files(owner, conversation_id, attachment_ids).update(expires_at=None)

    @in_storage_thread
    def delete(self, owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> None:
        _files(owner, conversation_id, attachment_ids).delete()

    @in_storage_thread
    def delete_expired(self, now: str) -> None:
        rows_of(FileRow).filter(expires_at__lt=now).delete()


class DjangoSpending:
    """A `SpendingStorage`, with one row for each user."""

    @in_storage_thread
    def add(self, owner: Owner, more: Spent) -> Spent:
        def since(hour: int, count: str) -> Any:
            return Case(When(hour__gte=hour, then=F(count)), default=0, output_field=BigIntegerField())

        rows, row = rows_of(Spending), Spending(key=digest(*owner), **owned_by(owner), hour=0, messages=0, tokens=0)
        rows.bulk_create([row], ignore_conflicts=True)
        with transaction.atomic(using=rows.db):
            rows.filter(key=row.key).update(
                messages=since(more.hour, "messages") + more.messages,
                tokens=since(more.hour // 24 * 24, "tokens") + more.tokens,
                hour=Greatest("hour", more.hour, output_field=BigIntegerField()),  # MySQL assigns in this order.
            )
            return Spent(*rows.values_list(*Spent._fields).get(key=row.key))

    @in_storage_thread
    def delete_owner(self, owner: Owner) -> None:
        rows_of(Spending).filter(key=digest(*owner)).delete()


def _files(owner: Owner, conversation_id: str, attachment_ids: Collection[str]) -> Any:
    return rows_of(FileRow).filter(key__in=[digest(*owner, conversation_id, each) for each in attachment_ids])


def _approvals_in(rows: Any) -> list[Approval]:
    return [Approval.from_json(read_stored(text)) for text in rows.values_list("approval", flat=True)]
