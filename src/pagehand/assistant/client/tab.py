"""What a controller needs to know of the browser tab that it lives in."""

from collections.abc import Callable

from pagehand._shared.platform import platform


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
        """The page's `url` and `title`."""
        return {}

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
