"""The hooks of `fill_fields`, for a call that sets cells: one card, one result and one Undo."""

from typing import Any, NamedTuple

from pagehand._shared.abort import AbortSignal
from pagehand._shared.secrets import MASK
from pagehand.actions import ActionContext, ActionError, Draft
from pagehand.gate.definition import Arguments
from pagehand.gate.fields import Field
from pagehand.messages import gettext, ngettext
from pagehand.page.asking.namings import Name
from pagehand.page.facts import Control, Element
from pagehand.page.grids.editing import CellEdit, check_editable
from pagehand.page.grids.grid import Grid
from pagehand.page.grids.record import Record
from pagehand.page.grids.undo import offer_undo
from pagehand.page.outcome import failure_words, wait_for_saving, watching
from pagehand.page.refusals import quoted
from pagehand.page.steps import Page, as_basis, check_basis
from pagehand.page.writes.asking import judge_for
from pagehand.page.writes.report import failures_among

_GONE = "The row then left the grid, as under a filter, so whether it kept the value is not known and there is no Undo."


class _Wish(NamedTuple):
    """One of the call's `fields`, with its cell. `control` is the grid while the cell is not drawn."""

    field: dict[str, Any]
    edit: CellEdit
    control: Control

    @property
    def words(self) -> str:
        return f"{quoted(self.control.name)} of {quoted(self.control.row)}"


class CellsAction:
    def __init__(self, page: Page) -> None:
        self._page = page

    async def prepare(self, args: Arguments) -> Draft:
        async with self._page.entered():
            wishes = await self._wishes(args, AbortSignal())
        asks = False
        for field, _, control in wishes:
            asks = asks or await self._page.asks("fill_fields", control, field["value"], True)
        label, question = _words(wishes)
        changes, fields = [], []
        for position, (field, edit, control) in enumerate(wishes):
            name = Name(control.name, control.row or None)
            changes.append(name.change(field.get("replace") or edit.before, field["value"]))
            # The cell's editor is not open yet, so only the value tells what kind of field it takes.
            schema = {"type": "string"} if isinstance(field["value"], str) else {}
            fields.append(
                Field(
                    path=["fields", position, "value"],
                    label=name.field,
                    record=control.row,
                    schema=schema,
                    required=True,
                )
            )
        return Draft(asks=asks, label=label, prompt=question, changes=changes, fields=fields, basis=_basis_of(wishes))

    async def run(self, args: Arguments, ctx: ActionContext) -> dict[str, Any]:
        page, problem = self._page, None
        done: list[_Wish] = []
        async with page.entered():
            wishes = await self._wishes(args, ctx.signal)
            check_basis(ctx.basis, _basis_of(wishes))
            await wait_for_saving(page, ctx.signal)
            grid, judge = wishes[0].edit.record.grid.element, judge_for(ctx, _words(wishes)[0])
            async with watching(page, ctx.signal, grid, judge=judge, is_filling=True) as result:
                writes = page.traffic.latest.writes
                try:
                    while len(done) < len(wishes) and not failures_among(writes):
                        await self._set(wishes[len(done)], ctx)
                        done.append(wishes[len(done)])
                except ActionError as error:
                    problem = error
                finally:  # A call that is stopped halfway can be undone too.
                    changed = [wish for wish in wishes if wish.edit.has_changed]
                    label = _words(changed)[0] if changed else None
                    offer_undo(page, [wish.edit for wish in changed], writes, ctx, label)
        for field, edit, _ in wishes:
            page.refs.rows[page.refs.look_up(field["ref"])] = edit.record.seen
        if problem:
            raise ActionError(_failure(wishes, len(done), problem, result), reason=problem.reason or "not_filled")
        return {"fields": list(map(_report, done))} | result

    async def _set(self, wish: _Wish, ctx: ActionContext) -> None:
        dom, (field, edit, planned) = self._page.dom, wish
        cell = await edit.reach()
        if cell.is_marked_ask and not (planned.is_marked_ask or ctx.confirmed):
            raise ActionError("The user has to be asked about this cell. Call this again", reason="stale")
        ctx.feedback.highlight(dom.node(cell.element))
        ctx.settle_on_next_page()
        await edit.set(field["value"], field.get("replace"))

    async def _wishes(self, args: Arguments, signal: AbortSignal) -> list[_Wish]:
        """No row is scrolled to before the user's yes. Its cells are taken to be as the model was shown them."""
        page, dom = self._page, self._page.dom
        wishes: dict[tuple[Element, float, int], _Wish] = {}
        records: dict[tuple[Element, float], Record] = {}
        for field in args["fields"]:
            ref, seen = field["ref"], page.refs.rows.get(page.refs.look_up(field["ref"]))
            if seen is None and "column" not in field:
                raise ActionError("Give the cells of a grid in one call, and other fields in another")
            if seen is None:
                page.refs.element_of(dom, ref)
                raise ActionError(f"{ref} is not a row of a grid. Leave `column` out, or give the ref of a row")
            if "column" not in field:
                raise ActionError(f"{ref} is a row. Say which of its cells with `column`", reason="not_a_field")
            if MASK in str(field["value"]):
                raise ActionError(f"{MASK} only stands for a secret. Leave this to the user", reason="private")
            grid = Grid(page, seen.grid, signal, seen.address)
            record = records.setdefault(key := (seen.grid, seen.row.number or seen.row.top), Record(grid, seen))
            grid.check_left_alone()
            heading = await record.grid.column_called(field["column"])
            if record.is_drawn():
                cell = await record.cell_at(heading.place)
                control = check_editable(dom, cell.element, heading, cell.text)
            elif heading.place in seen.row.texts:
                control = dom.describe(grid.element)
            else:
                raise ActionError(f"The row {ref} is not drawn now. Use `find` on it first", reason="gone")
            control = control._replace(role="gridcell", name=heading.text, row=record.name(without=heading.place))
            wish = _Wish(field, CellEdit(record, heading), control)
            if wishes.setdefault((*key, heading.place), wish) is not wish:
                raise ActionError(f"{wish.words} is listed twice")
        return list(wishes.values())


def _words(wishes: list[_Wish]) -> tuple[str, str]:
    """The step's line in the transcript, and its question."""
    if (count := len(wishes)) > 1:
        label = ngettext("Change {count} cell", "Change {count} cells", count)
        return label, ngettext("Change {count} cell?", "Change {count} cells?", count)
    names = {"column": quoted(wishes[0].control.name), "row": quoted(wishes[0].control.row)}
    return gettext("Change {column} in the row {row}", **names), gettext("Change {column} in the row {row}?", **names)


def _basis_of(wishes: list[_Wish]) -> str:
    return as_basis(*((control.name, control.row, edit.before) for _, edit, control in wishes))


def _report(wish: _Wish) -> dict[str, Any]:
    report = {"ref": wish.field["ref"], "column": wish.control.name, "value": wish.edit.after}
    report["record"] = wish.control.row
    return report | ({"message": _GONE} if wish.edit.after is None else {})


def _failure(wishes: list[_Wish], count: int, problem: ActionError, result: dict[str, Any]) -> str:
    sentences = [f"{wishes[count].words} was not set. {str(problem).rstrip('.')}."]
    if count:
        sentences.append(f"These were set, and need no repeating: {', '.join(each.words for each in wishes[:count])}.")
    if rest := wishes[count + 1 :]:
        sentences.append(f"These were not tried: {', '.join(each.words for each in rest)}.")
    return " ".join([*sentences, failure_words(result | {"changes": ""})]).strip()
