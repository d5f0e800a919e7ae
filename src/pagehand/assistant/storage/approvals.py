"""Where approvals wait. A store gives each one out once, and that is what stops a yes from being used twice."""

from typing import Protocol, runtime_checkable

from pagehand.assistant.protocol.approvals import Approval
from pagehand.assistant.protocol.context import Owner
from pagehand.assistant.protocol.fields import read_stored, write_stored


class ApprovalAdapter(Protocol):
    """Keeps the approvals that wait for a decision, apart for each owner."""

    async def create(self, owner: Owner, approval: Approval) -> None:
        """Store the approval durably."""

    async def consume(self, owner: Owner, conversation_id: str, approval_id: str) -> Approval | None:
        """Atomically remove and give the approval, expired or not. Every other caller gets None."""

    async def list_pending(self, owner: Owner, conversation_id: str) -> list[Approval]:
        """The approvals not yet consumed, expired or not."""


@runtime_checkable
class PurgeableApprovals(Protocol):
    """An `ApprovalAdapter` that can also delete in bulk. An adapter need not offer this."""

    async def delete_owner(self, owner: Owner) -> None:
        """Delete every approval of this owner, also those whose conversation is gone."""


class MemoryApprovals:
    """Keeps approvals in this process, for tests and for a single worker that may lose them."""

    def __init__(self) -> None:
        self._pending: dict[tuple[Owner, str], dict[str, str]] = {}

    async def create(self, owner: Owner, approval: Approval) -> None:
        self._pending.setdefault((owner, approval.conversation_id), {})[approval.id] = write_stored(approval.to_json())

    async def consume(self, owner: Owner, conversation_id: str, approval_id: str) -> Approval | None:
        pending = self._pending.get((owner, conversation_id), {})
        text = pending.pop(approval_id, None)
        if not pending:
            self._pending.pop((owner, conversation_id), None)
        return None if text is None else Approval.from_json(read_stored(text))

    async def list_pending(self, owner: Owner, conversation_id: str) -> list[Approval]:
        texts = self._pending.get((owner, conversation_id), {}).values()
        return [Approval.from_json(read_stored(text)) for text in texts]

    async def delete_owner(self, owner: Owner) -> None:
        self._pending = {key: pending for key, pending in self._pending.items() if key[0] != owner}
