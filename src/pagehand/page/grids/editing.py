"""Edits one cell as a user does: open its editor, set that, commit, and see what the grid then holds."""

from contextlib import suppress

from pagehand._shared.abort import AbortSignal
from pagehand._shared.secrets import MASK
from pagehand.actions import ActionError
from pagehand.page.dom import Dom, Input
from pagehand.page.facts import Control, Element, Value
from pagehand.page.fields.entry import is_reformatted
from pagehand.page.fields.field import Field
from pagehand.page.fields.options import find_option
from pagehand.page.fields.place import Place
from pagehand.page.fields.recipes import set_field
from pagehand.page.fields.replacing import replaced
from pagehand.page.fields.values import Refusal, as_text, as_yes_or_no
from pagehand.page.grid_facts import GridCell
from pagehand.page.grids.record import Record
from pagehand.page.outcome import wait_for_rest
from pagehand.page.refusals import check_enabled, check_in_reach, quoted, wait_until_uncovered
from pagehand.page.waiting import until

#: The ways to open an editor. Those that could also do something else, such as open the record, come last.
_OPENERS: list[tuple[Input, str]] = [
    ("focus", ""),
    ("key", "F2"),
    ("key", "Enter"),
    ("press", ""),
    ("double_press", ""),
]
_COMMITS: list[tuple[Input, str]] = [("key", "Enter"), ("blur", "")]
_OPENING_SECONDS, _CLOSING_SECONDS, _LISTING_SECONDS = 0.25, 0.5, 5
_READ_ONLY = "The cell is read-only."


class _Closed(Exception):
    """The editor has gone. Many commit and close as soon as they have a value."""


class _EditorsPlace(Place):
    """An editor is never drawn anew, and no other field may be taken for it."""

    def follow(self, *, row_may_change: bool = False) -> bool:
        raise _Closed


class _Editor(Field):
    def expect_popup(self) -> None:
        """An editor may open its list at once, so what is drawn was noted before the editor itself was opened."""


def check_editable(dom: Dom, cell: Element, heading: GridCell, text: str) -> Control:
    """Raises an ActionError if it can be told, without touching the cell, that it may not be edited."""
    control, state = dom.describe(cell), dom.cell_state(cell, heading.element)
    is_secret = control.is_secret or state.is_secret or MASK in text or text == "[private]"
    check_in_reach(control._replace(is_secret=is_secret, role="cell"))
    check_enabled(control._replace(name=heading.text, role="cell"))
    if state.is_readonly:
        raise Refusal(_READ_ONLY, reason="readonly")
    return control


class CellEdit:
    """One cell of one record. Call its methods inside a step. They raise an ActionError with the cause."""

    def __init__(self, record: Record, heading: GridCell) -> None:
        self.record, self.heading = record, heading
        self._page, self._dom = record.grid.page, record.grid.page.dom
        #: What the cell showed before and after, where that is known. `old_value` is what its editor held.
        self.before = record.seen.row.texts.get(heading.place)
        self.after: str | None = None
        self.old_value: Value = None
        self.has_changed = False
        self._cell = heading.element
        #: The editor, while it is ours to commit or close, and the options that it came with.
        self._opened: Element | None = None
        self._offered: list[str] = []

    async def reach(self) -> Control:
        """Bring the cell into view, and see that it is still the one that was meant, and can be edited."""
        self.record.grid.check_left_alone()
        if not await self.record.is_as_seen():
            raise ActionError("The row is no longer what you read, or has left the grid. Find it again", reason="stale")
        cell = await self._find_cell()
        if self.before not in (None, cell.text):
            raise ActionError("The cell is no longer what you read. Find its row again", reason="stale")
        self.before = cell.text
        control = check_editable(self._dom, cell.element, self.heading, cell.text)
        await wait_until_uncovered(self._dom, cell.element, self.record.grid.signal)
        return control

    async def set(self, value: Value, replace: str | None = None) -> None:
        """Call `reach` first. Afterwards `after` is None only if the row can no longer be found."""
        if not replace and _as_shown(value) == self.before:
            self.after = self.before
            return
        field = await self._open()
        self.old_value = field.before.value
        try:
            value = replaced(as_text(field.value), replace, as_text(value)) if replace else value
            taken = await self._enter(field, value)
            complaint = await self._commit(field)
        finally:
            await self._close()

        def shows(text: Value) -> bool:
            return is_reformatted(field, _as_shown(taken), _as_shown(text))

        await wait_for_rest(self._page, self.record.grid.signal)
        if not await self.record.follow(self.heading.place, shows):
            if complaint is not None:
                raise Refusal(f"The grid did not take {quoted(value)}. {complaint}")
            return
        self.after = (await self._find_cell()).text
        self.has_changed = self.after != self.before
        # A cell may show its value rounded, as a picture, or in words of its own. Its editor has the value itself.
        if not shows(self.after) and (complaint is not None or not shows(await self._value_in_editor())):
            cause = f"The grid did not take {quoted(value)}: the cell shows {quoted(self.after)}."
            offer = self._offered and f"Its list has {quoted([*self._offered], 600)}."
            raise Refusal(f"{cause} {complaint or offer or ''}".strip())
        self.has_changed |= taken != self.old_value

    async def _find_cell(self) -> GridCell:
        cell = await self.record.cell_at(self.heading.place)
        self._cell = cell.element
        return cell

    async def _open(self) -> Field:
        dom, signal = self._dom, self.record.grid.signal
        first, url = dom.cell_state(self._cell, self.heading.element), dom.status().url

        def find_editor() -> Element | None:
            now = dom.cell_state(self._cell, self.heading.element)
            return now.field or (now.focused_field if now.focused_field != first.focused_field else None)

        editor = first.field
        dom.expect_popup(self._cell)
        for how, key in () if editor else _OPENERS:
            dom.send(self._cell, how, key)
            await signal.sleep(0)
            if editor := await until(find_editor, 0 if how == "focus" else _OPENING_SECONDS, signal):
                break
            if dom.obstacle(self._cell) or dom.status().url != url:
                raise Refusal("The cell opened no editor, and the page shows something else now. Read it again.")
        if not editor:
            raise Refusal(f"{_READ_ONLY} No key and no click opened an editor.", reason="readonly")
        # A field that was there and had no focus is a part of the cell. Any other has to be committed, or closed.
        self._opened = editor if not first.field or first.field == first.focused_field else None
        control = dom.describe(editor)
        try:
            check_in_reach(control)
        except ActionError:
            await self._close()
            raise
        await signal.sleep(0)
        return _Editor(dom, _EditorsPlace(dom, editor, control.identity), signal)

    async def _enter(self, field: Field, value: Value) -> Value:
        """Gives the value as the editor holds it."""
        value = as_yes_or_no(value) if field.facts.is_toggle else value
        with suppress(_Closed):
            if not await self._choose_from_open_list(field, value):
                await set_field(field, value)
            self._dom.set_user_edits(field.element, 0)  # Some of our own typing reaches the page as the user's.
            return field.value
        return value

    async def _choose_from_open_list(self, field: Field, value: Value) -> bool:
        """An editor that looks like any input may have opened a list, and take nothing but a choice from that."""
        traffic = self._page.traffic
        if not (self._opened and field.facts.is_entry) or isinstance(value, list):
            return False
        await field.until(lambda: not traffic.has_open(traffic.latest), _LISTING_SECONDS)
        await field.pause()
        options = self._dom.popup(field.element).options
        self._offered = [option.label for option in options if not option.is_disabled]
        option = find_option(as_text(value), options, loosely=False)
        if not option or option.is_disabled or option.is_link:
            return False
        field.press(option.element)
        await field.pause()
        return True

    async def _commit(self, field: Field) -> str | None:
        """Gives what the page says of the value, which may be "", if the editor will not close on it."""
        if not self._is_open():
            return None
        for how, key in _COMMITS:
            self._dom.send(field.element, how, key)
            if await self._closes():
                return None
        return self._dom.field(field.element).complaint

    async def _close(self) -> None:
        """Escape is pressed only in an open editor, or it would close a dialog around the grid."""
        for _ in range(2):  # The first may close only the editor's list.
            if self._opened and self._is_open():
                self._dom.send(self._opened, "key", "Escape")
                await self._closes()
        self._opened = None

    def _is_open(self) -> bool:
        return self._opened is not None and self._dom.inspect(self._opened).is_rendered

    async def _closes(self) -> bool:
        return bool(await until(lambda: not self._is_open(), _CLOSING_SECONDS, AbortSignal()))

    async def _value_in_editor(self) -> Value:
        try:
            return (await self._open()).before.value
        finally:
            await self._close()


def _as_shown(value: Value) -> str:
    return ",".join(value) if isinstance(value, list) else as_text(value)
