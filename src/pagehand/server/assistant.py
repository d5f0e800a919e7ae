"""One assistant on a server, with no framework: its routes, and what its operator can do to it."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime
from typing import Any, Generic, Protocol, Required, TypeVar, cast

from pagehand._shared.checks import check_milliseconds
from pagehand.assistant import (
    ApprovalAdapter,
    AssistantError,
    ConversationStorage,
    Event,
    ModelAdapter,
    Tool,
    ToolSource,
    TurnRequest,
)
from pagehand.assistant.engine import AssistantService, HostTools, Limits, ModelResponder, ToolExecutor, with_defaults
from pagehand.assistant.protocol.context import DEFAULT_SYSTEM_PROMPT
from pagehand.assistant.protocol.errors import stored
from pagehand.assistant.storage.approvals import PurgeableApprovals
from pagehand.assistant.storage.conversations import PurgeableStorage
from pagehand.server.audit import Audit
from pagehand.server.host import HOOKS, Host, Json
from pagehand.server.routes.guards import checked_origins
from pagehand.server.routes.handlers import Routes
from pagehand.server.spending import MESSAGES_PER_HOUR, TOKENS_PER_DAY, MemorySpending, MeteredModel
from pagehand.server.threads import Wrap, wrap_if_function, wrap_tool
from pagehand.server.user import User

U = TypeVar("U")

#: How long running turns get to finish at shutdown. With what follows, this fits in the 30 s that Kubernetes allows.
DRAIN_MS = 20_000
_AUDIT_GRACE_SECONDS = 3


class Database(Protocol):
    """Any pair of storage adapters, such as a `SqlDatabase`.

    With `attachments` too, users can attach files. With `spending`, the workers share each user's limits.
    """

    @property
    def conversations(self) -> ConversationStorage: ...
    @property
    def approvals(self) -> ApprovalAdapter: ...


class Options(Limits, Generic[U], total=False):
    """The options that every face takes, which docs/reference.md lists. `U` is the user that its hooks are given."""

    model: Required[ModelAdapter]
    system_prompt: str | Callable[[U], str | Awaitable[str]]
    tools: Sequence[Tool | ToolSource]
    execute_tool: ToolExecutor | None
    selected_entity: Callable[[U, Json], Json | Awaitable[Json | None] | None] | None
    tool_transport: Json | Callable[[U], Json | Awaitable[Json]] | None
    before_message: Callable[[TurnRequest, U], str | Awaitable[str | None] | None] | None
    on_event: Callable[[Event, U], object] | None
    messages_per_hour: int
    tokens_per_day: int
    drain_ms: int


class Assistant:
    """Puts the parts together for a face, from its `Options`.

    `adapt` is applied to every tool, and then `wrap` to every function of the host's.
    """

    def __init__(
        self,
        app_key: str,
        database: Database,
        allowed_origins: Sequence[str],
        read_refusal: Callable[[BaseException], AssistantError | None],
        wrap: Wrap | None,
        adapt: Callable[[Tool], Tool] = lambda tool: tool,
        /,
        *,
        model: ModelAdapter,
        system_prompt: object = DEFAULT_SYSTEM_PROMPT,
        tools: Sequence[Tool | ToolSource] = (),
        execute_tool: ToolExecutor | None = None,
        messages_per_hour: int = MESSAGES_PER_HOUR,
        tokens_per_day: int = TOKENS_PER_DAY,
        drain_ms: int = DRAIN_MS,
        **others: Any,
    ) -> None:
        hooks = {name: others.pop(name, None) for name in HOOKS} | {"system_prompt": system_prompt}
        limits = with_defaults(cast(Limits, others))
        check_milliseconds(drain_ms, "drain_ms", least=0)
        if wrap:
            hooks = {name: wrap_if_function(hook, wrap) for name, hook in hooks.items()}
            tools, execute_tool = [wrap_tool(tool, wrap, adapt) for tool in tools], wrap_if_function(execute_tool, wrap)
        self._host = host = Host(app_key=app_key, **hooks)
        self._database, self._audit, self.drain_seconds = database, Audit(host.on_event), drain_ms / 1000
        spending = getattr(database, "spending", None) or MemorySpending()
        self._model = MeteredModel(model, spending, messages_per_hour, tokens_per_day)
        self._responder = ModelResponder(self._model, HostTools(tools, execute_tool, can_ask=True), database.approvals)
        self._service = AssistantService(
            self._responder, database.conversations, limits, getattr(database, "attachments", None)
        )
        self.routes = Routes(
            self._service, host, self._model, self._audit, checked_origins(allowed_origins), read_refusal
        )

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
        await self._model.delete_owner(owner)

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
