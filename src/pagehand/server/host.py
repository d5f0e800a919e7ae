"""The host's say in a turn: what the model is told of the user, and whether a message may be sent at all.

Each of the host's functions may be plain or async. Whatever one raises, `SystemExit` included, fails only its request.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pagehand._shared.checks import check_function
from pagehand.assistant import AssistantContext, AssistantError, Owner, TurnRequest
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.context import UNKNOWN_PAGE
from pagehand.gate.host_code import ask_host
from pagehand.server.user import User

Json = Mapping[str, Any]
#: The options of a `Host` that may be left out.
HOOKS = ("selected_entity", "tool_transport", "before_message", "on_event")

_IN_PROCESS = {"kind": "in-process"}


@dataclass(frozen=True, kw_only=True)
class Host:
    """The options that speak for the host. `Options`, in `assistant.py`, gives their types."""

    app_key: str
    system_prompt: Any
    selected_entity: Any
    tool_transport: Any
    before_message: Any
    on_event: Any

    def __post_init__(self) -> None:
        for name in ("selected_entity", "before_message", "on_event"):
            check_function(getattr(self, name), name)
        # What is wrong for every user is refused now, and not on each request.
        prompt = "Not known yet." if callable(self.system_prompt) else self.system_prompt
        self._context(User("anyone"), prompt, None if callable(self.tool_transport) else self.tool_transport)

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
            user_permissions=user.permissions,
            identity={"userId": user.id},
            tool_transport=_IN_PROCESS if transport is None else transport,
            host_user=user.host_user,
        )


async def _read(option: Any, *arguments: object) -> Any:
    return await ask_host(lambda: option(*arguments)) if callable(option) else option
