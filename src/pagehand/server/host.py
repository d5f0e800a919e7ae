"""The host's say in a turn: what the model is told of the user, and whether a message may be sent at all.

Each of the host's functions may be plain or async. Whatever one raises, `SystemExit` included, fails only its request.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from pagehand._shared.checks import check_function
from pagehand.assistant import AssistantContext, AssistantError, Event, Owner, TurnRequest
from pagehand.assistant.protocol import errors
from pagehand.gate.host_code import ask_host
from pagehand.server.threads import Wrap, wrap_if_function
from pagehand.server.user import User

#: A context must name a page. This is what the model is told when the page has not said where it is.
UNKNOWN_PAGE = "unknown"

Json = Mapping[str, Any]
SystemPrompt = str | Callable[[User], str | Awaitable[str]]
SelectedEntity = Callable[[User, Json], Json | Awaitable[Json | None] | None]
Transport = Json | Callable[[User], Json | Awaitable[Json]]
BeforeMessage = Callable[[TurnRequest, User], str | Awaitable[str | None] | None]
OnEvent = Callable[[Event, User], object]

_IN_PROCESS = {"kind": "in-process"}


@dataclass(frozen=True, kw_only=True)
class Host:
    """The options of `create_app` that speak for the host. docs/server.md says what each means."""

    app_key: str
    system_prompt: SystemPrompt
    selected_entity: SelectedEntity | None = None
    tool_transport: Transport | None = None
    before_message: BeforeMessage | None = None
    on_event: OnEvent | None = None

    def __post_init__(self) -> None:
        for name in ("selected_entity", "before_message", "on_event"):
            check_function(getattr(self, name), name)
        # What is wrong for every user is refused now, and not on each request.
        prompt = "Not known yet." if callable(self.system_prompt) else self.system_prompt
        self._context(User("anyone"), prompt, None if callable(self.tool_transport) else self.tool_transport)

    def wrapped(self, wrap: Wrap) -> "Host":
        """The same options, with each function wrapped."""
        return replace(self, **{each.name: wrap_if_function(getattr(self, each.name), wrap) for each in fields(self)})

    def owner(self, user: User) -> Owner:
        """The scope of this user's conversations. Raises ValueError for an id that is blank or too long."""
        return self._context(user, "Not needed.", None).owner

    async def context(self, user: User, page: Json) -> AssistantContext:
        """The context of one request to a turn. `page` is what the page says of itself, and is not trusted."""
        context = self._context(user, await _read(self.system_prompt, user), await _read(self.tool_transport, user))
        route = page.get("route")
        return replace(
            context,
            current_page=route if isinstance(route, str) and route.strip() else UNKNOWN_PAGE,
            selected_entity=await _read(self.selected_entity, user, page),
        )

    async def admit(self, request: TurnRequest, user: User) -> None:
        """Raise unless the host lets this user send this message."""
        words = await _read(self.before_message, request, user)
        if isinstance(words, str) and words.strip():
            raise AssistantError(errors.REFUSED, words)
        if words is not None:
            raise TypeError(f"before_message must give None, or the words that refuse the message, not {words!r}")

    def _context(self, user: User, prompt: str, transport: Json | None) -> AssistantContext:
        return AssistantContext(
            app_key=self.app_key,
            system_prompt_fragment=prompt,
            current_page=UNKNOWN_PAGE,
            user_permissions=user.permissions,
            identity={"userId": user.id},
            tool_transport=_IN_PROCESS if transport is None else transport,
            host_user=user.host_user,
        )


async def _read(option: Any, *arguments: object) -> Any:
    return await ask_host(lambda: option(*arguments)) if callable(option) else option
