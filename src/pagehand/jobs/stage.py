"""What a job needs of the browser beyond the page's `Dom`: to load pages, to know why one came, and its bar."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple, Protocol


class Arrival(NamedTuple):
    """How the present page came."""

    by: Literal["navigate", "reload", "back_forward"]
    #: The status of its response, or 0 where the browser does not say.
    status: int
    #: Whether it is the page that the last one asked for, and not one that the user chose.
    was_asked_for: bool


class Errand(NamedTuple):
    """What the next page is to do without starting Python: see this text, and then open this address."""

    text: str
    address: str


class Stage(Protocol):
    """`pagehand.browser.jobs` has the real one."""

    #: How often Back has restored this page while a job noticed its loads.
    returns: int

    @property
    def arrival(self) -> Arrival: ...

    def resolve(self, address: str) -> str | None:
        """The whole address, or None if it is not one of this origin."""

    def open(self, address: str) -> None: ...

    def noticing_loads(self, listener: Callable[[bool], object]) -> AbstractContextManager[object]:
        """Call `listener` just before this page is left. It is told True unless the user asked for the next one."""

    def show_bar(self, words: str, fraction: float, errand: Errand | None) -> None: ...
    def take_errand(self) -> bool:
        """Whether the errand that the last page left has found its text."""

    def hide_bar(self) -> None: ...
    def take_press(self) -> Literal["pause", "stop", ""]: ...
