"""The name of each line on a card. The rule: a line says which field of which record it is about, and no two agree."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from pagehand._shared.schema.wording import clip
from pagehand.actions import Change
from pagehand.messages import gettext
from pagehand.page.facts import Holder, Naming

_LONGEST_NAME, _MOST_CELLS_FOR_A_WORD = 80, 3


class Name(NamedTuple):
    """A field's label, and its record's name if it has a record."""

    field: str
    record: str | None

    def change(self, before: Any, after: Any) -> Change:
        """The line on which this field goes from one value to another."""
        if self.record is None:
            return Change(self.field, before, after)
        # Translators: A field's label, and the name of the table's row that it is in.
        label = gettext("{name} ({row})", name=self.field, row=self.record)
        return Change(label, before, after, self.record, self.field)


def names_of(namings: Sequence[Naming]) -> list[Name]:
    """The names of the fields on one card."""
    labels = [bare(naming.label) for naming in namings]
    records = [
        each.record if _says_more(each.record, label) else None for each, label in zip(namings, labels, strict=True)
    ]
    called = {record.element: _name_of(record) for record in records if record}
    uses, seen, names = Counter(called.values()), Counter[Name](), []
    for label, record in zip(labels, records, strict=True):
        title = called[record.element] if record else None
        if record and record.cells and (uses[called[record.element]] > 1 or record.shared_cells == len(record.cells)):
            title = gettext("{name} ({row})", name=title, row=_place_of(record))
        name = Name(label or gettext("Field without a label"), title)
        seen[name] += 1
        again = gettext("{name}, no. {number}", name=name.field, number=seen[name])
        names.append(name if seen[name] == 1 else name._replace(field=again))
    return names


def bare(label: str) -> str:
    """A field's label without the colon that closes it on the page, or a mark for "required" beside that."""
    return label.rstrip(":：* \u00a0\u202f") or label


def _says_more(record: Holder | None, label: str) -> bool:
    """A form may be laid out as a table, in which each row begins with its one field's label."""
    if record is None or not record.cells:
        return record is not None and record.is_one_of_many
    return not label or record.is_one_of_many or not (record.cells[0].startswith(label) or record.cells[0] in label)


def _name_of(record: Holder) -> str:
    """As many of its first cells as tell it from the other rows, and say more than a number does."""
    worded = (at for at, cell in enumerate(record.cells[:_MOST_CELLS_FOR_A_WORD]) if any(map(str.isalpha, cell)))
    shared = record.shared_cells % len(record.cells) if record.cells else 0
    return clip(", ".join(record.cells[: max(shared, next(worded, 0)) + 1]), _LONGEST_NAME) or _place_of(record)


def _place_of(record: Holder) -> str:
    if record.section:
        return gettext("{table}, row {row}", table=clip(bare(record.section), _LONGEST_NAME), row=record.position)
    return gettext("Row {row}", row=record.position)
