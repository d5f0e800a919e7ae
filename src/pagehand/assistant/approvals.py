"""A recorded call that waits for its owner's decision. `consume` is the boundary: it gives an approval out once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from pagehand.assistant.context import Owner
from pagehand.assistant.errors import refuse_newer
from pagehand.assistant.fields import Fields, present, read_stored, write_stored
from pagehand.assistant.records import ToolCall

APPROVAL_VERSION = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval:
    id: str
    conversation_id: str
    call: ToolCall
    arguments_canonical: str
    created_at: str
    expires_at: str
    label: str | None = None
    prompt: str | None = None
    action_label: str | None = None
    preview: list[dict[str, Any]] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {
            **self.extra,
            **present(
                version=APPROVAL_VERSION,
                id=self.id,
                conversationId=self.conversation_id,
                call=self.call.to_json(),
                argumentsCanonical=self.arguments_canonical,
                createdAt=self.created_at,
                expiresAt=self.expires_at,
                label=self.label,
                prompt=self.prompt,
                actionLabel=self.action_label,
                preview=self.preview,
            ),
        }

    @classmethod
    def from_json(cls, data: object) -> "Approval":
        fields = Fields(data, "approval")
        refuse_newer("The approval's version", fields.optional("version", int) or 1, APPROVAL_VERSION)
        return cls(
            id=fields.take("id", str),
            conversation_id=fields.take("conversationId", str),
            call=ToolCall.from_json(fields.take("call", dict)),
            arguments_canonical=fields.take("argumentsCanonical", str),
            created_at=fields.take("createdAt", str),
            expires_at=fields.take("expiresAt", str),
            label=fields.optional("label", str),
            prompt=fields.optional("prompt", str),
            action_label=fields.optional("actionLabel", str),
            preview=fields.optional("preview", list),
            extra=fields.rest,
        )


class ApprovalAdapter(Protocol):
    async def create(self, owner: Owner, approval: Approval) -> None: ...

    async def consume(self, owner: Owner, conversation_id: str, approval_id: str) -> Approval | None:
        """Atomically remove and give the approval, expired or not. Every other caller gets None."""

    async def list_pending(self, owner: Owner, conversation_id: str) -> list[Approval]:
        """The approvals not yet consumed, expired or not."""


class MemoryApprovals:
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
