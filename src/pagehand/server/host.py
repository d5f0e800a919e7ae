"""What the host tells the server about its users: whose conversations they see, and what the model hears of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pagehand.assistant import AssistantContext, Owner
from pagehand.server.user import User

#: A context must name a page. This is what the model is told when the page has not said where it is.
UNKNOWN_PAGE = "unknown"


@dataclass(frozen=True, kw_only=True)
class Host:
    """The host's side of every turn, as `create_app` was given it."""

    app_key: str
    system_prompt: str | Callable[[User], str]

    def __post_init__(self) -> None:
        if not callable(self.system_prompt):
            self.context(User("anyone"), None)  # A blank key or prompt is refused now, and not on each request.

    def owner(self, user: User) -> Owner:
        """The scope of this user's conversations."""
        return self.context(user, None).owner

    def context(self, user: User, page: Mapping[str, Any] | None) -> AssistantContext:
        """The context of one request to a turn. `page` is what the page says of itself, and is not trusted."""
        route = (page or {}).get("route")
        return AssistantContext(
            app_key=self.app_key,
            system_prompt_fragment=self.system_prompt(user) if callable(self.system_prompt) else self.system_prompt,
            current_page=route if isinstance(route, str) and route.strip() else UNKNOWN_PAGE,
            user_permissions=user.permissions,
            identity={"userId": user.id},
            tool_transport={"kind": "in-process"},
        )
