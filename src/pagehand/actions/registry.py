"""What is registered now. The newest registration of a name wins, and a disposer removes only its own entries."""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController
from pagehand._shared.checks import check_function, check_keys
from pagehand._shared.schema import Schema
from pagehand.actions.definition import Action, checked

logger = logging.getLogger("pagehand")

Page = Mapping[str, Any] | Callable[[], Mapping[str, Any] | None]

_PAGE_TEXT = ("title", "route", "summary")
_UNSAMPLED = object()


class Registration:
    """One `register` call. `life` aborts when it is disposed."""

    __slots__ = ("entries", "life", "page", "revision")

    def __init__(self, page: Page | None) -> None:
        self.page = page
        self.entries: list[Entry] = []
        self.life = AbortController()
        self.revision: object = _UNSAMPLED

    def read_page(self) -> Mapping[str, Any] | None:
        page = self.page() if callable(self.page) else self.page
        if page is not None:
            _check_page(page)
        return page

    def read_revision(self) -> object:
        try:
            revision = (self.read_page() or {}).get("revision")
            return jsondata.dumps(revision(), sort_keys=True) if revision else None
        except Exception:
            logger.exception("Reading a page's revision failed")
            return object()  # Equal to no other sample: a guard that cannot be read holds the call back.

    def has_moved(self) -> bool:
        return self.revision not in (_UNSAMPLED, None) and self.read_revision() != self.revision


class Entry:
    """One action of one registration. A turn grant lives here, so it goes when the registration does."""

    __slots__ = ("action", "granted_in", "life", "registration", "schema")

    def __init__(self, action: Action, schema: Schema, registration: Registration) -> None:
        self.action, self.schema, self.registration = action, schema, registration
        self.life = registration.life.signal
        self.granted_in: int | None = None


class Registry:
    def __init__(self) -> None:
        # A name keeps its emptied stack, which is how a late call is recognised.
        self._stacks: dict[str, list[Entry]] = {}
        self._registrations: dict[Registration, None] = {}
        self._maybe_guarded: dict[Registration, None] = {}
        # The samples of what was disposed since they were taken, by action name.
        self._left_behind: dict[str, object] = {}

    def add(self, actions: Iterable[object], page: Page | None) -> Registration:
        if isinstance(actions, Action | Mapping | str) or not isinstance(actions, Iterable):
            raise TypeError("register takes a list of actions, even for one")
        if page is not None and not callable(page):
            _check_page(page)
        registration = Registration(page)
        entries: dict[str, Entry] = {}
        for candidate in actions:
            action, schema = checked(candidate)
            if action.name in entries:
                raise ValueError(f"Action {action.name!r} appears twice in one registration")
            entries[action.name] = Entry(action, schema, registration)
        if callable(page) or (page and page.get("revision")):
            self._maybe_guarded[registration] = None
            registration.revision = self._sample_behind(entries)
        for name, entry in entries.items():
            self._stacks.setdefault(name, []).append(entry)
        registration.entries = list(entries.values())
        self._registrations[registration] = None
        return registration

    def _sample_behind(self, names: Iterable[str]) -> object:
        """What the model was last told of these actions. An edit that makes a view register again is still an edit."""
        for name in names:
            shadowed = self.find(name)
            sample = self._left_behind.get(name, shadowed.registration.revision if shadowed else None)
            if sample not in (_UNSAMPLED, None):
                return sample
        return _UNSAMPLED

    def remove(self, registration: Registration) -> bool:
        if registration not in self._registrations:
            return False
        del self._registrations[registration]
        self._maybe_guarded.pop(registration, None)
        for entry in registration.entries:
            self._stacks[entry.action.name].remove(entry)
            if registration.revision not in (_UNSAMPLED, None):
                self._left_behind[entry.action.name] = registration.revision
        registration.entries, registration.page = [], None
        registration.life.abort("removed")
        return True

    def clear(self) -> None:
        for registration in list(self._registrations):
            self.remove(registration)

    def find(self, name: str) -> Entry | None:
        stack = self._stacks.get(name)
        return stack[-1] if stack else None

    def has_known(self, name: str) -> bool:
        return name in self._stacks

    def declarations(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "description": jsondata.mend(stack[-1].action.description),
                "inputSchema": jsondata.decode(stack[-1].schema.text),
            }
            for name, stack in self._stacks.items()
            if stack
        ]

    def page_context(self) -> dict[str, str] | None:
        for registration in reversed(list(self._registrations)):
            try:
                page = registration.read_page()
            except Exception:
                logger.exception("Reading a page's context failed")
                return None  # An older page would describe a view that the user is not looking at.
            if page is not None:
                return {key: jsondata.mend(page[key]) for key in _PAGE_TEXT if page.get(key) is not None}
        return None

    def edited(self) -> list[Registration]:
        return [registration for registration in list(self._maybe_guarded) if registration.has_moved()]

    def sample_revisions(self, but: Collection[Registration] = ()) -> None:
        self._left_behind.clear()
        for registration in list(self._maybe_guarded):
            if registration not in but:
                registration.revision = registration.read_revision()


def _check_page(page: object) -> None:
    if not isinstance(page, Mapping) or not isinstance(page.get("title"), str):
        raise TypeError("A page needs a title, and may have a route, a summary and a revision function")
    check_keys(page, (*_PAGE_TEXT, "revision"), "The page")
    for key in _PAGE_TEXT:
        if not isinstance(page.get(key), str | None):
            raise TypeError(f"The page's {key} must be text")
    check_function(page.get("revision"), "The page's revision")
