"""The memory adapters keep the contract, and the contract catches adapters that do not."""

import asyncio
from dataclasses import replace

import pytest

from pagehand.assistant import MemoryApprovals, MemoryAttachments, MemoryConversationStorage
from pagehand.testing import check_approvals, check_attachments, check_storage


async def test_the_memory_adapters_keep_the_contract():
    await check_storage(MemoryConversationStorage())
    await check_approvals(MemoryApprovals())
    await check_attachments(MemoryAttachments())


class LastWriterWins(MemoryConversationStorage):
    async def save(self, record, *, expected_revision):
        current = await self.load(record.owner, record.id)
        return await super().save(record, expected_revision=current and current.revision)


class DropsUnknownFields(MemoryConversationStorage):
    async def save(self, record, *, expected_revision):
        return await super().save(replace(record, extra={}), expected_revision=expected_revision)


class FoldsCase(MemoryConversationStorage):
    async def load(self, owner, conversation_id):
        return await super().load(owner._replace(user_id=owner.user_id.lower()), conversation_id)


class ReadsThenDeletes(MemoryApprovals):
    async def consume(self, owner, conversation_id, approval_id):
        pending = await self.list_pending(owner, conversation_id)
        await asyncio.sleep(0)
        await super().consume(owner, conversation_id, approval_id)
        return next(iter(pending), None)


@pytest.mark.parametrize(
    ("check", "adapter", "promise"),
    [
        (check_storage, LastWriterWins, "refuses_a_stale_writer"),
        (check_storage, DropsUnknownFields, "keeps_every_field"),
        (check_storage, FoldsCase, "separates_owners"),
        (check_approvals, ReadsThenDeletes, "gives_an_approval_once"),
    ],
)
async def test_a_broken_adapter_is_told_which_promise_it_broke(check, adapter, promise):
    with pytest.raises(AssertionError, match=promise):
        await check(adapter())
