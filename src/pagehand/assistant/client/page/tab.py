"""What a controller needs to know of the browser tab that it lives in."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from pagehand._shared.platform import platform
from pagehand.assistant.protocol.errors import AssistantError, refuse_newer
from pagehand.assistant.protocol.fields import Fields, present, read_stored, write_stored

T = TypeVar("T")
logger = logging.getLogger("pagehand")


class Tab:
    """A tab that remembers things only in this process, and knows of no other tab. `BrowserTab` is the real one."""

    #: How long a page gets, after an action, to mount a view and register that view's actions.
    settle_seconds = 0.02

    def __init__(self) -> None:
        self._memory: dict[str, str] = {}
        platform.watch_navigation()

    def recall(self, name: str) -> str | None:
        """What this tab has kept under the name, on this page or an earlier one."""
        return self._memory.get(name)

    def keep(self, name: str, text: str) -> None:
        """Remember the text for this tab's later pages. Empty text forgets the name."""
        self._memory[name] = text

    @property
    def is_leaving(self) -> bool:
        """Whether another page is about to replace this one."""
        return platform.navigation_under_way()

    @property
    def is_visible(self) -> bool:
        return True

    @property
    def route(self) -> str | None:
        """The path and query of the page's address."""
        return None

    def describe(self) -> dict[str, str]:
        """The page's `url` and `title`, without secrets."""
        return {}

    def describe_user(self) -> dict[str, str]:
        """The user's `today`, `timeZone` and `language`. The time of day would make every request's context new."""
        return {}

    def selection(self) -> dict[str, Any]:
        """What the page says that the user has open or has ticked."""
        return {}

    def announce_change(self) -> None:
        """Tell the page that a server's tool, or its undo, may have changed what the page shows."""

    def current_view(self) -> object:
        """A value that changes when the page starts to show another view, such as a route or a dialog."""
        return None

    def on_wake(self, listener: Callable[[], object]) -> Callable[[], object]:
        """Call `listener` when there may be news, as when the network returns. Gives a disposer."""
        return lambda: None

    def wake_others(self) -> None:
        """Tell the site's other tabs that a conversation has changed."""

    def hold(self, claim_id: str) -> Callable[[], object]:
        """Show the other tabs that this claim's page is alive, even while it is blocked. Gives a disposer."""
        return lambda: None

    async def is_held(self, claim_id: str) -> bool:
        """Whether some page is known to hold this claim."""
        return False


class Kept(NamedTuple):
    """A JSON object with a version, which the tab keeps under a name for its later pages."""

    tab: Tab
    name: str
    version: int

    def read(self, take: Callable[[Fields], T]) -> T | None:
        """What `take` makes of it. None if there is nothing, or nothing that can be read."""
        try:
            if text := self.tab.recall(self.name):
                fields = Fields(read_stored(text), self.name)
                refuse_newer("Its version", fields.take("version", int), self.version)
                return take(fields)
        except (ValueError, AssistantError) as error:
            logger.warning("What this tab had kept as %s could not be read: %s", self.name, error)
        return None

    def write(self, fields: dict[str, Any] | None) -> None:
        """None forgets it."""
        self.tab.keep(self.name, write_stored(present(version=self.version, **fields)) if fields else "")
