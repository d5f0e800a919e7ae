"""What a tab remembers across page loads: its conversation, the text that was not sent, and what it owes the server.

The rule: all of it belongs to one user. The memory notes whose it is, and is wiped when another is found signed in.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import js
from pyodide.ffi import JsException

from pagehand.actions.watching.observers import Channel
from pagehand.assistant import AssistantError, AssistantState
from pagehand.assistant.client import has_begun
from pagehand.browser._ffi.values import or_none

FORMAT = 1

#: Stands for whoever used the tab while signed out. A later page cannot know who that was, so nobody inherits from it.
_UNKNOWN_USER = "unknown"


def is_worth_reopening(state: AssistantState) -> bool:
    """The files of a first message are stored under the conversation's id, so that id must outlive the page too."""
    return has_begun(state) or bool(state.attachments or state.uploading)


class TabMemory:
    """Text under names, in `sessionStorage`. Where the browser refuses storage, the panel works all the same."""

    def __init__(self, scope: str | None) -> None:
        """With no scope, nobody can tell us who the user is. The memory then ends with the page."""
        self._in_page: dict[str, str] | None = {} if scope is None else None
        self._prefix = f"pagehand/{FORMAT}/{scope}/"
        #: Finds out who is signed in, and reports that to `note_user`. None where the scope alone says who it is.
        self.ask_for_user: Callable[[], Awaitable[object]] | None = None
        self._observers = Channel()
        self._user_on_this_page: str | None = None

    def recall(self, name: str) -> str | None:
        """The text that was kept under the name. Before showing it to the user, check `is_confirmed`."""
        if self._in_page is not None:
            return self._in_page.get(name) or None
        with suppress(JsException):
            kept: str | None = or_none(js.sessionStorage.getItem(self._prefix + name))
            return kept
        return None

    def keep(self, name: str, text: str) -> None:
        """Remember the text. Empty text forgets the name."""
        if self._in_page is not None:
            self._in_page[name] = text
            return
        with suppress(JsException):
            if text:
                js.sessionStorage.setItem(self._prefix + name, text)
            else:
                js.sessionStorage.removeItem(self._prefix + name)

    def move(self, name: str, new_name: str) -> None:
        """Keep what is under one name under another."""
        self.keep(new_name, self.recall(name) or "")
        self.keep(name, "")

    @property
    def is_confirmed(self) -> bool:
        """False while the memory has an owner, and this page has not yet learnt that they are the one signed in."""
        return self.recall("user") in (None, self._user_on_this_page)

    def observe_user(self, observer: Callable[[bool], object]) -> Callable[[], object]:
        """Call `observer` when this page learns its user, with True if the memory was another's. Gives a disposer."""
        return self._observers.add(observer)

    async def check_user(self) -> None:
        """Ask who is signed in. If there is no answer, the next request that gets one tells us."""
        if self.ask_for_user:
            self.note_user(None)  # Until we know better, what is typed here has no author, and no later page shows it.
            with suppress(AssistantError):
                await self.ask_for_user()

    def note_user(self, user: str | None) -> None:
        """Take note of who is signed in, or of None for nobody."""
        # Someone who was signed out and signs in without leaving the page keeps the text that is in front of them.
        owner = None if self._user_on_this_page == _UNKNOWN_USER else self._user_on_this_page or self.recall("user")
        if user is None and owner is not None:
            return  # They may well sign in again.
        user = user or _UNKNOWN_USER
        if user == self._user_on_this_page:
            return
        is_another = owner not in (None, user)
        if is_another:
            self._wipe()
        self._user_on_this_page = user
        self.keep("user", user)
        self._observers.emit(is_another)

    def _wipe(self) -> None:
        with suppress(JsException):
            for key in js.Object.keys(js.sessionStorage):
                # A conversation's id tells nothing, since each user can load only their own, and it is still in use.
                if key.startswith(self._prefix) and key != f"{self._prefix}conversation":
                    js.sessionStorage.removeItem(key)
