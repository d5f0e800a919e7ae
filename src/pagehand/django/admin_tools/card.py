"""What a card lists: a line for each change while the records are few, and a table once they are many."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pagehand.actions import Change
from pagehand.messages import gettext

#: Up to this many records are listed line by line.
FEW = 5


class Entry(NamedTuple):
    """What the card says of one record: for each field's label, its value before and after."""

    name: str
    is_new: bool
    fields: dict[str, tuple[str | None, str | None]]
    #: The keys of the records that it refers to, since two of those may have one name.
    keys: list[object]


def lines_of(entries: Sequence[Entry]) -> list[Change]:
    """A line for each field of each record."""
    return [
        Change(f"{entry.name}: {label}", *values, record=entry.name, field=label)
        for entry in entries
        for label, values in entry.fields.items()
    ]


def table_of(entries: Sequence[Entry]) -> dict[str, Any]:
    """A row for each record. A field that only new records have needs no column for its value before."""
    labels = dict.fromkeys(label for entry in entries for label in entry.fields)
    changed = {label for entry in entries if not entry.is_new for label in entry.fields}
    columns = [gettext("Record")]
    for label in labels:
        both = [gettext("{field}, before", field=label), gettext("{field}, after", field=label)]
        columns += both if label in changed else [label]
    # An empty cell would say that the field is emptied, so a field that a row leaves alone is put in words.
    # Translators: In a table of records to save, a field that a new record is given no value for.
    of_new = None, gettext("default")
    of_old = (gettext("no change"),) * 2
    rows = []
    for entry in entries:
        row: list[str | None] = [entry.name]
        for label in labels:
            before, after = entry.fields.get(label, of_new if entry.is_new else of_old)
            row += [before, after] if label in changed else [after]
        rows.append(row)
    # A new record is named by one of its fields, which would then stand there twice.
    if any(all(row[0] == row[place] for row in rows) for place in range(1, len(columns))) and not changed:
        columns, rows = columns[1:], [row[1:] for row in rows]
    return {"columns": columns, "rows": rows}


def table_of_names(names: Sequence[str]) -> dict[str, Any]:
    """For a step that does the same to every record."""
    return {"columns": [gettext("Record")], "rows": [[name] for name in names]}
