"""One assistant on a server, with no framework: its routes, and what its operator can do to it."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Protocol

from pagehand.assistant import (
    ApprovalAdapter,
    AssistantError,
    ConversationStorage,
    ModelAdapter,
    Tool,
    ToolSource,
)
from pagehand.assistant.engine import AssistantService, HostTools, Limits, ModelResponder, ToolExecutor
from pagehand.assistant.protocol.errors import stored
from pagehand.assistant.storage.approvals import PurgeableApprovals
from pagehand.assistant.storage.conversations import PurgeableStorage
from pagehand.server.audit import Audit
from pagehand.server.host import Host
from pagehand.server.routes.guards import checked_origins
from pagehand.server.routes.handlers import Routes
from pagehand.server.threads import Wrap, wrap_if_function, wrap_tool
from pagehand.server.user import User

#: How long running turns get to finish at shutdown. With what follows, this fits in the 30 s that Kubernetes allows.
DRAIN_MS = 20_000
_AUDIT_GRACE_SECONDS = 3


class Database(Protocol):
    """Any pair of storage adapters, such as a `SqlDatabase`. With `attachments` too, users can attach files."""

    @property
    def conversations(self) -> ConversationStorage: ...
    @property
    def approvals(self) -> ApprovalAdapter: ...


class Assistant:
    """Puts the parts together for a face. `wrap`, if given, is applied to every function of the host's."""

    def __init__(
        self,
        *,
        host: Host,
        model: ModelAdapter,
        tools: Sequence[Tool | ToolSource],
        execute_tool: ToolExecutor | None,
        database: Database,
        limits: Limits,
        allowed_origins: Sequence[str],
        read_refusal: Callable[[BaseException], AssistantError | None],
        wrap: Wrap | None,
    ) -> None:
        if wrap:
            host, execute_tool = host.wrapped(wrap), wrap_if_function(execute_tool, wrap)
            tools = [wrap_tool(tool, wrap) for tool in tools]
        self._host, self._database, self._audit = host, database, Audit(host.on_event)
        self._responder = ModelResponder(model, HostTools(tools, execute_tool, can_ask=True), database.approvals)
        self._service = AssistantService(
            self._responder, database.conversations, limits, getattr(database, "attachments", None)
        )
        self.routes = Routes(self._service, host, self._audit, checked_origins(allowed_origins), read_refusal)

    async def drain(self, seconds: float) -> None:
        """Let the running turns finish, interrupt those that are left after `seconds`, and let the audit catch up."""
        await self._service.drain(seconds)
        await self._audit.finish(_AUDIT_GRACE_SECONDS)

    async def delete_user(self, user_id: str) -> None:
        """Delete all that is stored for a user. An adapter that cannot do so in bulk does it one by one."""
        owner = self._host.owner(User(user_id))
        storage, approvals = self._database.conversations, self._database.approvals
        await self._service.stop_all(owner)
        if isinstance(storage, PurgeableStorage) and isinstance(approvals, PurgeableApprovals):
            await stored(storage.delete_owner(owner))
            await stored(approvals.delete_owner(owner))
        else:
            for summary in await self._service.conversations(owner):
                await self._service.delete(owner, summary.id)
        await self._service.attachments.delete_owner(owner)

    async def delete_older(self, moment: datetime) -> int:
        """Delete every user's conversations that were last changed before `moment`, and say how many there were."""
        storage = self._database.conversations
        if not isinstance(storage, PurgeableStorage):
            raise TypeError(f"{type(storage).__name__} cannot delete by age: it needs delete_older and delete_owner")
        if not isinstance(moment, datetime) or moment.utcoffset() is None:
            raise ValueError("Give a datetime with a time zone, such as datetime.now(UTC) - timedelta(days=90)")
        text = moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        deleted = await stored(storage.delete_older(self._host.app_key, text))
        for owner, conversation_id in deleted:
            await self._responder.delete_questions(owner, conversation_id)
            await self._service.attachments.delete_conversation(owner, conversation_id)
        await self._service.attachments.delete_expired()
        return len(deleted)
