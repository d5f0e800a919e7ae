"""Choosing which lines of an outline to show: those that match a text, or those that a step has changed."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from pagehand.page.facts import Element
from pagehand.page.reading.outline import Line

_RECORDS = ("row", "listitem")
_TABLES = ("table", "grid", "treegrid")
#: How many lines come with a heading that matches.
_LONGEST_SECTION = 40
#: What a line is compared by.
_Key = tuple[Element | None, str, str]


class Difference(NamedTuple):
    """How one outline differs from an earlier one."""

    #: The positions of the lines that are new, altered or moved.
    changed: list[int]
    #: The earlier lines that have no successor. Those beneath them are not listed.
    gone: list[Line]


def matching(lines: list[Line], wanted: str) -> list[int]:
    """The positions of the lines that hold the text, in any case, each with what is needed to act on it."""
    phrase = " ".join(wanted.casefold().split())
    texts = [f"{line.head} {line.text}".casefold() for line in lines]
    hits = [position for position, text in enumerate(texts) if phrase in text]
    hits = hits or [position for position, text in enumerate(texts) if all(word in text for word in phrase.split())]
    parents = _parents_of(lines)
    chosen: set[int] = set()
    shown_up_to = 0
    for position in hits:
        parent = parents[position]
        start = parent if parent is not None and lines[parent].head.startswith(_RECORDS) else position
        if position >= shown_up_to:
            chosen.update(beneath := _with_lines_beneath(lines, start))
            shown_up_to = beneath.stop
        if lines[position].head.startswith("heading"):
            chosen.update(_section_under(lines, position))
        # A term is followed by its value, and a caption by its button.
        if lines[position].head == "text" and position + 1 < len(lines):
            chosen.add(position + 1)
    return sorted(chosen)


def _section_under(lines: list[Line], heading: int) -> Iterator[int]:
    """The first lines of what a heading heads: up to the next heading, or the end of what they are both in."""
    for position in range(heading + 1, min(heading + 1 + _LONGEST_SECTION, len(lines))):
        line = lines[position]
        if line.depth < lines[heading].depth or (line.head.startswith("heading") and position > heading + 1):
            return
        yield position


def with_context(lines: list[Line], positions: Iterable[int]) -> list[int]:
    """Add the lines that these are nested in, and the headings of any table among those."""
    parents = _parents_of(lines)
    chosen = set(positions)
    for position in tuple(chosen):
        parent = parents[position]
        while parent is not None and parent not in chosen:
            chosen.add(parent)
            if lines[parent].head.startswith(_TABLES):
                chosen.add(parent + 1)
            parent = parents[parent]
    return sorted(chosen)


def difference(
    before: list[Line], after: list[Line], with_refs: Container[object], also: Container[object]
) -> Difference:
    """Compare two outlines. The elements in `also` count as changed even where their own line is the same."""

    def key(line: Line) -> _Key:
        # Text that was merely drawn again has not changed, but a control that was has a new ref.
        return line.element if line.is_target or line.element in with_refs else None, line.head, line.text

    old, new = list(map(key, before)), list(map(key, after))
    start = _length_in_common(old, new)
    end = _length_in_common(old[start:][::-1], new[start:][::-1])
    old_middle, new_middle = range(start, len(old) - end), range(start, len(new) - end)
    removed, old_kept = _split_by_presence(old, old_middle, Counter(new[position] for position in new_middle))
    added, new_kept = _split_by_presence(new, new_middle, Counter(old[position] for position in old_middle))
    if [old[position] for position in old_kept] != [new[position] for position in new_kept]:
        added = list(new_middle)  # Lines have changed places, as when a table is sorted.

    changed = {position for position, line in enumerate(after) if line.element in also}
    for position in added:
        is_record = after[position].head.startswith(_RECORDS)
        changed.update(_with_lines_beneath(after, position) if is_record else [position])
    return Difference(sorted(changed), list(_outermost_gone(before, removed, [after[position] for position in added])))


def _length_in_common(first: list[_Key], second: list[_Key]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((position for position, (one, other) in pairs if one != other), min(len(first), len(second)))


def _split_by_presence(keys: list[_Key], positions: range, others: Counter[_Key]) -> tuple[list[int], list[int]]:
    """The positions whose key the other outline lacks, and those whose key it has."""
    missing: list[int] = []
    kept: list[int] = []
    for position in positions:
        others[keys[position]] -= 1
        (missing if others[keys[position]] < 0 else kept).append(position)
    return missing, kept


def _outermost_gone(before: list[Line], removed: list[int], added: list[Line]) -> Iterator[Line]:
    altered = {line.element for line in added if line.element}
    drawn_again = {(line.head, line.text) for line in added}
    parents, gone = _parents_of(before), set()
    for position in removed:
        line = before[position]
        if line.element not in altered and (line.head, line.text) not in drawn_again:
            gone.add(position)
            if parents[position] not in gone:
                yield line


def _parents_of(lines: list[Line]) -> list[int | None]:
    parents: list[int | None] = []
    path: list[int] = []
    for position, line in enumerate(lines):
        del path[line.depth :]
        parents.append(path[-1] if path else None)
        path.append(position)
    return parents


def _with_lines_beneath(lines: list[Line], position: int) -> range:
    end = position + 1
    while end < len(lines) and lines[end].depth > lines[position].depth:
        end += 1
    return range(position, end)
