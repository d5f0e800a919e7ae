"""A card's preview: a line for each change, under its record's name, and a table once the records are many."""

from collections.abc import Mapping, Sequence
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.unseen import spelled_out
from pagehand.actions import Change
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import element
from pagehand.browser._ui.labels import captioned
from pagehand.browser._ui.records import Records
from pagehand.browser._ui.values import Values, as_words
from pagehand.messages import gettext

_FEW_RECORDS = 3

#: A record's name, and its changes by the names of their fields.
_Record = tuple[str, dict[str, Change]]


def draw_changes(owner: Owner, labels: Mapping[str, str], changes: Sequence[Change]) -> Any:
    """The changes that belong to no record come first."""
    values = Values(owner, labels)

    def sides(change: Change, tag: str) -> list[Any]:
        if _reads_the_same(change.before, change.after):
            return [element(tag, "same", values.draw(change.after), element("span", "nothing", labels["unchanged"]))]
        return [
            element(tag, side, element("span", "unseen", captioned(labels[side])), values.draw(value))
            for side, value in (("before", change.before), ("after", change.after))
        ]

    def lines(named: list[tuple[str, Change]]) -> Any:
        rows = (element("div", "change", element("dt", "", _name(name)), *sides(row, "dd")) for name, row in named)
        return element("dl", "changes", *rows)

    def cell(change: Change | None) -> Any:
        if change is None:
            return element("span", "nothing", labels["unchanged"])
        return element("div", "change", *sides(change, "div"))

    node, records = element("div", "preview", part="preview"), _by_record(changes)
    if loose := [(change.label, change) for change in changes if not change.record]:
        node.append(lines(loose))
    columns = list({field: None for _, fields in records for field in fields})
    # Records that have few fields in common would make a table of mostly empty cells.
    if len(records) > _FEW_RECORDS and len(columns) * len(records) <= 3 * (len(changes) - len(loose)):
        rows = [list(map(fields.get, columns)) for _, fields in records]
        names = gettext("Record"), [name for name, _ in records]
        node.append(Records(owner, {"columns": columns, "rows": rows}, cell, names=names).node)
    else:
        for name, fields in records:
            node.append(element("p", "record", _name(name)), lines(list(fields.items())))
    return node


def _by_record(changes: Sequence[Change]) -> list[_Record]:
    """A field that comes again begins another record of that name, so that no change can hide one before it."""
    records: list[_Record] = []
    latest: dict[str, dict[str, Change]] = {}
    for change in changes:
        if name := change.record:
            field = change.field or change.label
            if name not in latest or field in latest[name]:
                latest[name] = {}
                records.append((name, latest[name]))
            latest[name][field] = change
    return records


def _reads_the_same(before: Any, after: Any) -> bool:
    """A form holds 5 as "5", and nothing as "" or as no choices."""
    if isinstance(before, bool | dict) or isinstance(after, bool | dict) or (before and isinstance(before, list)):
        return jsondata.same(before, after)
    return as_words(None if before == [] else before) == as_words(None if after == [] else after)


def _name(text: str) -> Any:
    return element("bdi", "", spelled_out(text))
