"""From drawn cells to rows of text, and from overlapping views of a table to each of its rows, once."""

import re
from collections.abc import Iterator
from itertools import chain, takewhile
from typing import NamedTuple

from pagehand._shared.secrets import mask_secrets
from pagehand.page.facts import Fact, Part
from pagehand.page.table_facts import DrawnCell, DrawnRow, DrawnTable
from pagehand.tables.table import MAX_COLUMNS
from pagehand.tables.work import Work, batches

#: A row's texts, by the number of the column or by the path within a card.
Cells = dict[int | str, str]

_TICKED_ROLES = ("checkbox", "radio", "switch")
_LABELLED = re.compile(r"([^\d:]{1,40}): ")


class Row(NamedTuple):
    cells: Cells
    place: int | None
    top: float


class View(NamedTuple):
    """What is drawn of a table at one moment. A heading of None marks a column of boxes that only select rows."""

    drawn: DrawnTable
    headings: dict[int | str, str | None]
    rows: list[Row]
    #: How many of the drawn rows are headers, and how many are titles, totals and the like.
    header_rows: int
    other_rows: set[int]

    @property
    def content(self) -> list[Cells]:
        return [row.cells for row in self.rows]


def view_of(drawn: DrawnTable) -> Work[View]:
    """The drawn rows in the order in which they are seen."""
    head = [row for row in drawn.rows if row.get("section") == "thead"] or list(takewhile(_has_headings, drawn.rows))
    headings: dict[int | str, str | None] = {}
    from_above: dict[int, tuple[str, int]] = {}
    for row in sorted(head, key=lambda row: row.get("index", 0)):
        for place, cell, _ in () if _is_banner(row) else _placed(row, from_above):
            _add_heading(headings, place, cell)
    in_head, from_above = set(map(id, head)), {}
    body = (row for row in drawn.rows if id(row) not in in_head)
    rows: dict[int, Row] = {}
    others: set[int] = set()
    for batch in batches(enumerate(sorted(body, key=lambda row: (row.get("index", 0), round(row["top"])))), 40):
        for number, row in batch:
            key = row.get("index", -number - 1)
            repeats_head = len(row["cells"]) > 1 and all(cell.get("heads") for cell in row["cells"])
            if row.get("section") == "tfoot" or repeats_head or _is_banner(row):
                others.add(key)
                continue
            cells = rows.setdefault(key, Row({}, row.get("index"), round(row["top"]))).cells
            for column, text in _texts(row, from_above):
                text = mask_secrets(text)
                cells[column] = f"{cells[column]} {text}" if isinstance(column, str) and column in cells else text
        yield
    return View(drawn, headings, list(rows.values()), len({row.get("index", id(row)) for row in head}), others)


def _has_headings(row: DrawnRow) -> bool:
    """The corner of a header may be an empty cell. A row's own heading, before empty cells, makes no header."""
    cells = row["cells"]
    return bool(cells and cells[-1].get("heads")) and all(cell.get("heads") or not cell["facts"] for cell in cells)


def _is_banner(row: DrawnRow) -> bool:
    """One cell across the table is the title of a group, a row's details, or the words "No results"."""
    return len(row["cells"]) == 1 and row["cells"][0].get("across", 1) > 1


def _placed(row: DrawnRow, from_above: dict[int, tuple[str, int]]) -> Iterator[tuple[int, DrawnCell | None, str]]:
    """Each column of the row with its cell and text. Under a cell that spans rows, there is only that cell's text."""
    taken = {place: text for place, (text, _) in from_above.items()}
    for place, (text, rows_left) in list(from_above.items()):
        yield place, None, text
        from_above[place] = text, rows_left - 1
        if rows_left == 1:
            del from_above[place]
    place = 0
    for cell in row["cells"]:
        place = cell.get("place", place + 1) - 1
        while place in taken:
            place += 1
        text = text_in(cell["facts"]) or cell.get("text", "")
        for step in range(min(max(cell.get("across", 1), 1), MAX_COLUMNS)):
            yield place, cell, "" if step else text
            if cell.get("down", 1) > 1:
                from_above[place] = "" if step else text, cell["down"] - 1
            place += 1


def _add_heading(headings: dict[int | str, str | None], place: int, cell: DrawnCell | None) -> None:
    """The heading of a group of columns comes before that of each. A field in a header is a filter, and no name."""
    facts = cell["facts"] if cell else []
    words = " ".join(_words(facts)) or " ".join(_words(facts, of_buttons=True))
    if words := words.strip(" ▲▼▴▾↑↓⇅↕"):
        headings[place] = f"{headings.get(place) or ''} {words}".strip()
    elif place not in headings:
        headings[place] = None if any(part["role"] in _TICKED_ROLES for part in _parts(facts)) else ""


def _texts(row: DrawnRow, from_above: dict[int, tuple[str, int]]) -> Iterator[tuple[int | str, str]]:
    if row["cells"] and "path" in row["cells"][0]:
        in_card = ((cell["path"], text_in(cell["facts"], takes_buttons=False)) for cell in row["cells"])
        return ((path, text) for path, text in in_card if text)
    return ((place, text) for place, _, text in _placed(row, from_above) if text)


def text_in(facts: list[Fact], *, takes_buttons: bool = True) -> str:
    """A cell's words and the values of its fields. Only without those do its pictures count, and then its buttons."""
    if len(facts) == 1 and not isinstance(facts[0], dict):
        return facts[0][0]
    values = [value for part in _parts(facts) if (value := _value_of(part))]
    pictures = (part.get("name", "") for part in _parts(facts) if part["role"] == "img")
    buttons = _words(facts, of_buttons=True) if takes_buttons else ()
    return " ".join([*_words(facts), *values]) or " ".join(pictures) or " ".join(buttons)


def _words(facts: list[Fact], *, of_buttons: bool = False) -> Iterator[str]:
    for fact in facts:
        if not isinstance(fact, dict):
            yield fact[0]
        elif fact["role"] == "row":
            yield from filter(None, fact.get("cells", ()))
        elif "value" not in fact and (of_buttons or fact["role"] != "button"):
            yield from _words(fact.get("children", []), of_buttons=of_buttons)


def _parts(facts: list[Fact]) -> Iterator[Part]:
    for fact in facts:
        if isinstance(fact, dict):
            yield fact
            yield from _parts(fact.get("children", []) if fact["role"] != "button" else [])


def _value_of(part: Part) -> str:
    value, states = part.get("value"), part.get("states", ())
    if "private" in states:
        return "[private]"
    if part["role"] in _TICKED_ROLES:
        return "TRUE" if "checked" in states else "FALSE"
    return "" if value is None else ", ".join(value) if isinstance(value, list) else str(value)


class Rows:
    """The rows of one page of a table, as they are collected from one view after another."""

    def __init__(self) -> None:
        self.headings: dict[int | str, str | None] = {}
        self._numbered: dict[int, Cells] = {}
        self._unnumbered: list[Row] = []
        self._others: set[int] = set()

    @property
    def all(self) -> list[Cells]:
        return [self._numbered[place] for place in sorted(self._numbered)] + [row.cells for row in self._unnumbered]

    @property
    def count(self) -> int:
        """With the titles and totals, which a grid counts too."""
        return len(self._numbered) + len(self._unnumbered) + len(self._others)

    @property
    def has_gaps(self) -> bool:
        """Whether a numbered row is missing between two others, or was only ever seen empty, as while it loads."""
        places = {place for place, cells in self._numbered.items() if cells} | {
            place for place in self._others if place > 0
        }
        return bool(self._numbered) and len(places) < max(self._numbered) - min(self._numbered) + 1

    def add(self, view: View) -> bool:
        """False, with nothing added, if rows may be missing between the last view and this one."""
        unnumbered = [row for row in view.rows if row.place is None and row.cells]
        if (overlap := self._overlap(unnumbered)) is None:
            return False
        self._unnumbered += unnumbered[overlap:]
        self.headings |= {place: name for place, name in view.headings.items() if name or place not in self.headings}
        self._others |= view.other_rows
        for row in view.rows:
            if row.place is not None:
                self._numbered.setdefault(row.place, {}).update(row.cells)
        return True

    def _overlap(self, rows: list[Row]) -> int | None:
        """How many of the view's first rows are known. Among rows that look alike, their positions decide."""
        known = self._unnumbered
        if not known or not rows:
            return 0
        by_position = sum(row.top < known[-1].top + 2 for row in rows)
        for count in sorted(range(1, len(rows) + 1), key=lambda count: abs(count - by_position)):
            pairs = zip(reversed(known), reversed(rows[:count]), strict=False)
            if rows[count - 1].cells == known[-1].cells and all(old.cells == new.cells for old, new in pairs):
                return count
        # A row may change between two looks, as one with a clock does. If the first is where it was, so are all.
        return by_position if by_position and abs(rows[0].top - known[0].top) < 2 else None


def as_grid(headings: dict[int | str, str | None], rows: list[Cells]) -> tuple[list[str], Iterator[list[str]]]:
    """The names of the columns, and each row's cells in that order."""
    keys = list({key: None for key in chain(headings, chain.from_iterable(rows)) if headings.get(key, "") is not None})
    if all(isinstance(key, int) for key in keys):
        keys.sort()
        return [headings.get(key) or "" for key in keys], ([row.get(key, "") for key in keys] for row in rows)
    columns = list(_card_columns([str(key) for key in keys], rows))
    cut = ([row.get(path, "")[label:] for path, _, label in columns] for row in rows)
    return [name for _, name, _ in columns], cut


def _card_columns(paths: list[str], cards: list[Cells]) -> Iterator[tuple[str, str, int]]:
    """Each path that holds a value, with its name, and the length of a label that all its texts begin with."""
    label = ""
    for path in paths:
        texts = {card[path] for card in cards if path in card}
        tag, classes = path.rpartition(" ")[2].partition(".")[0], re.findall(r"\.([^\s#]+)#", path)
        if len(texts) == 1 and (tag == "dt" or min(texts).endswith(":")):
            label = min(texts).rstrip(": ")
            continue
        opening = _LABELLED.match(min(texts))
        if opening and all(text.startswith(opening[0]) for text in texts):
            yield path, opening[1], opening.end()
        else:
            word = re.split(r"[-_]+", classes[-1])[-1] if classes else ""
            yield path, label or (word if word.isalpha() and len(word) > 2 else ""), 0
        label = ""
