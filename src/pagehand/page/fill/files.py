"""Giving a page the user's attached files. Only a page that is given one fetches this part.

The rule: a page gets only files that the user has sent in this conversation, and only those that its field accepts.
"""

import mimetypes
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.actions.calls.files import Files, SentFile, conversation_files
from pagehand.page.facts import Element, Value
from pagehand.page.fields.facts import FileField
from pagehand.page.fields.place import Place
from pagehand.page.refusals import quoted
from pagehand.page.rules import WayToGive
from pagehand.page.steps import Page
from pagehand.page.waiting import until
from pagehand.page.writes.report import Write

#: How long a page may take to open its chooser, to show that it has a file, or to stop showing one.
_REACTION_SECONDS = 2
#: The browser ignores anything else in `accept`.
_ACCEPTED = re.compile(r"\.\S+|[\w.+*-]+/[\w.+*-]+")
#: Names that pages use for a type, and that Python's table lacks.
_OTHER_NAMES = {"image/jpg": "image/jpeg", "application/x-zip-compressed": "application/zip"}

_NO_SIGN = (
    "The page was handed the file, and shows no sign of having kept it. It may have refused it. "
    "Read the page before you try again"
)


class Giving:
    """The files for one field, from their names to their Undo. Whatever goes wrong is an ActionError."""

    def __init__(self, page: Page, place: Place, way: WayToGive, source: Files, files: list[SentFile]) -> None:
        self._page, self._dom, self._place, self._way = page, page.dom, place, way
        self._source, self.files, self.names = source, files, [file.name for file in files]
        #: The names of all that could be given in their place.
        self.attached: list[str] = []
        self._contents: list[bytes] = []
        #: What the page showed of such files before it had these, and the step's writes with their count until then.
        self._signs_before: set[object] = set()
        self._writes: list[Write] = []
        self._earlier_writes = 0
        self._earlier_files: int | None = None

    @classmethod
    async def plan(cls, page: Page, place: Place, way: WayToGive, value: Value) -> "Giving":
        """Find the files, and refuse now what the field is known not to take."""
        if (source := conversation_files.get()) is None:
            raise ActionError("Only a call from the assistant's conversation has files to give", reason="no_file")
        names = _names_in(value)
        sent = await source.all() if names else []
        giving = cls(page, place, way, source, list(dict.fromkeys(find_file(name, sent) for name in names)))
        giving.attached = [file.name for file in sent]
        if field := page.dom.file_field(place.element):
            check_takes(field, giving.files)
        return giving

    async def fetch(self) -> None:
        self._contents = [await self._source.read(file) for file in self.files]

    async def give(self, signal: AbortSignal) -> None:
        dom, element = self._dom, self._place.element
        if not (self.files or dom.value(element)):
            return
        self._signs_before, self._writes = self._signs(), self._page.traffic.latest.writes
        self._earlier_writes = len(self._writes)
        if self._way == "drop":
            self._hand_to_script()
            if self.files and not dom.drop_files(element):
                raise ActionError("Nothing there takes a dropped file. Look for a field that is marked [file]")
        else:
            try:
                if self._way == "chooser" and self.files:
                    await self._open_chooser(element, signal)
                if (field := dom.file_field(element)) is None:
                    raise ActionError("Its file input is gone. Read the page again")
                check_takes(field, self.files)
            except BaseException:
                dom.send(element, "cancel_chooser")
                raise
            self._hand_to_script()
            self._earlier_files = dom.choose_files(element, None)
        await until(lambda: not self.problem(), _REACTION_SECONDS, signal)

    @property
    def is_held(self) -> bool:
        """Whether the field itself holds the files. Many pages take them out of it at once."""
        return list(map(_plain, _names_in(self._dom.value(self._place.element)))) == list(map(_plain, self.names))

    @property
    def has_left(self) -> bool:
        """Whether the page has sent a write since it got the files."""
        return len(self._writes) > self._earlier_writes

    @property
    def can_be_taken_back(self) -> bool:
        return self._earlier_files is not None and self.is_held and not self.has_left

    def problem(self) -> str | None:
        """A page that refuses a file empties the field, and so does one that keeps it elsewhere. That one shows it."""
        return None if self.is_held or self.has_left or self._signs() - self._signs_before else _NO_SIGN

    async def take_back(self, signal: AbortSignal) -> None:
        self._dom.choose_files(self._place.element, self._earlier_files)
        if not await until(lambda: len(self._signs()) <= len(self._signs_before), _REACTION_SECONDS, signal):
            raise ActionError("The field is as it was, but the page still shows the file, and may have kept it")

    async def _open_chooser(self, element: Element, signal: AbortSignal) -> None:
        def is_open() -> bool:
            return bool((field := self._dom.file_field(element)) and field.was_opened)

        self._dom.send(element, "open_chooser")
        if not await until(is_open, _REACTION_SECONDS, signal):
            raise ActionError("It was pressed, and opened no file chooser. Read the page to see what it did")

    def _hand_to_script(self) -> None:
        for file in self.files:
            self._dom.hold_file(file.name, type_of(file), self._contents.pop(0))

    def _signs(self) -> set[object]:
        """The texts that name the files, and the pictures that were made in the page, as previews are."""
        texts = {tuple(place) for file in self.files for place in self._dom.places_of(file.name)}
        return {*texts, *self._dom.previews(self._place.element)}


def by_name(sent: Sequence[SentFile]) -> dict[str, SentFile]:
    """Files that share a name, as pasted pictures do, are told apart by a number after it."""
    counts, seen = Counter(_plain(file.name) for file in sent), Counter[str]()
    numbered = {}
    for file in sent:
        seen[own := _plain(file.name)] += 1
        if counts[own] > 1:
            numbered[f"{own} ({seen[own]})"] = file
    return numbered | {own: file for file in sent if counts[own := _plain(file.name)] == 1}


def files_named(values: Iterable[Value], sent: Sequence[SentFile]) -> list[SentFile]:
    """The files that these values would give to a field that takes files."""
    known, names = by_name(sent), (_plain(name) for value in values for name in _names_in(value))
    return list(dict.fromkeys(known[name] for name in names if name in known))


def find_file(name: str, sent: Sequence[SentFile]) -> SentFile:
    known = by_name(sent)
    if found := known.get(_plain(name)):
        return found
    if count := sum(_plain(file.name) == _plain(name) for file in sent):
        first, last = (quoted(f"{name} ({number})", 250) for number in (1, count))
        cause = f"{count} attached files are called {quoted(name)}. Name one, from {first} to {last}, the latest"
    elif known:
        cause = f"No attached file is called {quoted(name)}. The files are: {quoted(list(known), 2000)}"
    else:
        cause = "The user has attached no file. Ask them to attach it to a message"
    raise ActionError(cause, reason="no_file")


def check_takes(field: FileField, files: Sequence[SentFile]) -> None:
    """Raise an ActionError unless the browser's own chooser would let a user choose these."""
    if field.is_withheld:
        raise ActionError("That file input is private. Ask the user to do this part themselves", reason="private")
    if field.is_disabled:
        raise ActionError("That file input is disabled", reason="disabled")
    if field.is_folder:
        raise ActionError("That field takes a folder, which only the user can give")
    if len(files) > 1 and not field.is_multiple:
        raise ActionError(f"That field takes one file, and not {len(files)}")
    for file in files:
        if not _is_accepted(file, field.accept):
            raise ActionError(f"That field accepts only {quoted(field.accept, 300)}, and not {quoted(file.name)}")


def type_of(file: SentFile) -> str:
    """A browser goes by the name's ending, and pages expect that."""
    ending = "." + file.name.rpartition(".")[2].lower() if "." in file.name else ""
    return mimetypes.types_map.get(ending) or mimetypes.common_types.get(ending) or file.picture_type


def _is_accepted(file: SentFile, accept: str) -> bool:
    wanted = [each for part in accept.lower().split(",") if _ACCEPTED.fullmatch(each := part.partition(";")[0].strip())]
    kind = type_of(file)
    fitting = {"*/*", kind, f"{kind.partition('/')[0]}/*"}
    return not wanted or any(
        file.name.lower().endswith(each) if each[0] == "." else _OTHER_NAMES.get(each, each) in fitting
        for each in wanted
    )


def _names_in(value: Value) -> list[str]:
    return [str(name) for name in (value if isinstance(value, list) else [value]) if name not in ("", None)]


def _plain(name: str) -> str:
    """Some systems store an accent apart from its letter, or put a narrow space in a screenshot's name."""
    return " ".join(unicodedata.normalize("NFC", name).split())
