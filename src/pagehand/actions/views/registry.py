"""What is registered now. The newest registration of a name wins, and a disposer removes only its own entries."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController
from pagehand._shared.log import logger
from pagehand._shared.schema import Schema
from pagehand.actions.definition import Action, check_action
from pagehand.actions.views.page import PLACE_FIELDS, Page, Suggestion, check_page, read_suggestions

# The revision of a page that the model has not been told of yet. None is that of a page with no `revision`.
_UNSAMPLED = object()


class Registration:
    """One `register` call, which is usually one view. `life` aborts when it is disposed.

    `revision` is the sample that was taken when the model was last told of the page.
    """

    __slots__ = ("entries", "life", "page", "revision")

    def __init__(self, page: Page | None) -> None:
        self.page = page
        self.entries: list[Entry] = []
        self.life = AbortController()
        self.revision: object = _UNSAMPLED

    def read_page(self) -> Mapping[str, Any] | None:
        """The page's description now. Raises if the host's function does, or gives something else."""
        page = self.page() if callable(self.page) else self.page
        if page is not None:
            check_page(page)
        return page

    def read_revision(self) -> object:
        """The page's revision now, as a value to compare with an earlier one."""
        try:
            revision = (self.read_page() or {}).get("revision")
            return jsondata.dumps(revision(), sort_keys=True) if revision else None
        except Exception:
            logger.exception("Reading a page's revision failed")
            return object()  # Equal to no other sample: a guard that cannot be read holds the call back.

    def was_edited(self) -> bool:
        """Whether the page has changed since its revision was sampled."""
        return self.revision not in (_UNSAMPLED, None) and self.read_revision() != self.revision


class Entry:
    """One action of one registration. A turn grant lives here, so it goes when the registration does."""

    __slots__ = ("action", "granted_in", "life", "registration", "schema")

    def __init__(self, action: Action, schema: Schema, registration: Registration) -> None:
        self.action, self.schema, self.registration = action, schema, registration
        self.life = registration.life.signal
        self.granted_in: int | None = None


class Registry:
    """The actions and pages of one runtime."""

    def __init__(self) -> None:
        # The entries of each name, oldest first. An emptied list stays, which is how a late call is recognised.
        self._stacks: dict[str, list[Entry]] = {}
        self._registrations: dict[Registration, None] = {}
        # The registrations whose page has a `revision`, or is a function and so may have one.
        self._with_revision: dict[Registration, None] = {}
        # The last sample of each registration that was disposed since the last request, by its actions' names.
        self._revisions_of_disposed: dict[str, object] = {}

    def add(self, actions: Iterable[object], page: Page | None) -> Registration:
        """Register all of the actions, or raise and register none."""
        if isinstance(actions, Action | Mapping | str) or not isinstance(actions, Iterable):
            raise TypeError("register takes a list of actions, even for one")
        if page is not None and not callable(page):
            check_page(page)
        registration = Registration(page)
        entries: dict[str, Entry] = {}
        for candidate in actions:
            action, schema = check_action(candidate)
            if action.name in entries:
                raise ValueError(f"Action {action.name!r} appears twice in one registration")
            entries[action.name] = Entry(action, schema, registration)
        if callable(page) or (page and page.get("revision")):
            self._with_revision[registration] = None
            registration.revision = self._inherited_revision(entries)
        for name, entry in entries.items():
            self._stacks.setdefault(name, []).append(entry)
        registration.entries = list(entries.values())
        self._registrations[registration] = None
        return registration

    def _inherited_revision(self, names: Iterable[str]) -> object:
        """The sample that an earlier registration of these names had.

        A view may register again because the user edited it, and that edit must still be noticed.
        """
        for name in names:
            shadowed = self.find(name)
            sample = self._revisions_of_disposed.get(name, shadowed.registration.revision if shadowed else None)
            if sample not in (_UNSAMPLED, None):
                return sample
        return _UNSAMPLED

    def remove(self, registration: Registration) -> bool:
        """Remove a registration's actions, and end its life. Gives False if that was already done."""
        if registration not in self._registrations:
            return False
        del self._registrations[registration]
        self._with_revision.pop(registration, None)
        for entry in registration.entries:
            self._stacks[entry.action.name].remove(entry)
            if registration.revision not in (_UNSAMPLED, None):
                self._revisions_of_disposed[entry.action.name] = registration.revision
        registration.entries, registration.page = [], None
        registration.life.abort("removed")
        return True

    def clear(self) -> None:
        """Remove every registration."""
        for registration in list(self._registrations):
            self.remove(registration)

    def find(self, name: str) -> Entry | None:
        """The newest entry of that name."""
        stack = self._stacks.get(name)
        return stack[-1] if stack else None

    def was_ever_registered(self, name: str) -> bool:
        """Whether the name is registered, or once was."""
        return name in self._stacks

    def declarations(self) -> list[dict[str, Any]]:
        """The actions as a model is told of them."""
        return [
            {
                "name": name,
                "description": jsondata.mend(stack[-1].action.description),
                "inputSchema": jsondata.decode(stack[-1].schema.text),
            }
            for name, stack in self._stacks.items()
            if stack and not stack[-1].action.reversal_only
        ]

    def page_context(self) -> dict[str, str] | None:
        """The place that the newest titled page gives, with every page's `detail` added to its summary."""
        pages = list(self._read_pages())
        # A page that cannot be read hides the older ones, which would describe a view that the user has left.
        place = next((page for page in pages if page is None or page.get("title") is not None), None) or {}
        details = [page["detail"] for page in reversed(pages) if page and page.get("detail")]
        context = {key: place[key] for key in PLACE_FIELDS if place.get(key) is not None}
        if details:
            context = {"title": "", **context, "summary": "\n".join(filter(None, [place.get("summary"), *details]))}
        return {key: jsondata.mend(text) for key, text in context.items()} or None

    def suggestions(self) -> list[Suggestion]:
        """Those of the newest page that has the field."""
        offers = (page["suggestions"] for page in self._read_pages() if page and page.get("suggestions") is not None)
        return read_suggestions(next(offers, []))

    def _read_pages(self) -> Iterator[Mapping[str, Any] | None]:
        """The pages that registrations give now, newest first. None stands for one that cannot be read."""
        for registration in reversed(list(self._registrations)):
            try:
                page = registration.read_page()
            except Exception:
                logger.exception("Reading a page's context failed")
                yield None
            else:
                if page is not None:
                    yield page

    def edited(self) -> list[Registration]:
        """The registrations whose page has changed since the model was last told of it."""
        return [registration for registration in list(self._with_revision) if registration.was_edited()]

    def sample_revisions(self, but: Collection[object] = ()) -> None:
        """Note that the model now knows the state of every page, except those of `but`."""
        self._revisions_of_disposed.clear()
        for registration in list(self._with_revision):
            if registration not in but:
                registration.revision = registration.read_revision()
