"""The next edit that brings a document nearer to the wanted one, made of what a user can do: select, paste, erase.

An editor joins the first and the last pasted block to the text around the caret, each in its own way. So new blocks are
pasted between two markers, which take that joining upon themselves. Later edits then remove the markers, as they do
anything else that the wanted document lacks.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby, takewhile
from typing import NamedTuple

from pagehand.rich_text.document import EMBED, Block, Char, Document, WouldLose, line_up, text_of
from pagehand.rich_text.markdown import html_of, inline_html_of

_MARKER = [Char("§")]


class Edit(NamedTuple):
    """Select from `start` to `end`, each a block and a count of its characters. Then paste or, with no text, erase."""

    start: tuple[int, int]
    end: tuple[int, int]
    text: str = ""
    html: str = ""


def next_edits(now: Document, wanted: Document, *, another_way: bool = False) -> list[Edit]:
    """None once nothing is left to do. Ask for `another_way` if the editor has been in this state before."""
    if len(now) == 1 and not now[0].chars and len(wanted) > 1 and not another_way:
        return _replace_opening(now, 1, list(wanted))
    removed: list[int] = []
    added: list[Block] = []
    following = len(now)
    for old_at, new_at in line_up(now, wanted):
        if old_at is not None and new_at is not None and now[old_at].shape == wanted[new_at].shape:
            if removed or added:
                following = old_at
                break
            if not now[old_at].looks_like(wanted[new_at]):
                if another_way and now[old_at].kind != "cell":
                    return _insert(now, old_at + 1, [wanted[new_at]], False)
                return _edit_text(old_at, now[old_at], wanted[new_at].chars)
        else:
            removed += [] if old_at is None else [old_at]
            added += [] if new_at is None else [wanted[new_at]]
    if removed and removed[0] == 0 and not another_way:
        return _replace_opening(now, following, added)
    if added:
        return _insert(now, following, added, another_way)
    return _remove(now, removed[0], following, another_way) if removed else []


def _end_of(now: Document, at: int) -> tuple[int, int]:
    return at, len(now[at].chars)


def _paste(at: tuple[int, int], blocks: Document) -> Edit:
    for block in blocks:
        _check_writable(block.chars, block)
    return Edit(at, at, "\n".join(block.text for block in blocks), html_of(blocks))


def _marker_like(block: Block) -> Block:
    return Block("p" if block.kind == "cell" else block.kind, _MARKER, block.containers)


def _replace_opening(now: Document, following: int, added: list[Block]) -> list[Edit]:
    """The first block has no neighbour to be joined to. It is emptied, and then takes the shape of what is pasted."""
    if not added and following < len(now):
        if now[0].shape == now[following].shape or now[following].text == text_of(_MARKER):
            return _remove(now, 0, following, False)
        added = [_marker_like(now[following])]
    if following > 1 or now[0].chars:
        return [Edit((0, 0), _end_of(now, following - 1))]
    return [_paste((0, 0), [*added, _marker_like(added[-1])])] if added else []


def _insert(now: Document, at: int, blocks: list[Block], another_way: bool) -> list[Edit]:
    """Paste at the end of the block before, or at the start of the one after: whichever is not in a list or a quote."""
    spots = [_end_of(now, at - 1)] * (at > 0) + [(at, 0)] * (at < len(now))
    spots = [spot for spot in spots if now[spot[0]].kind not in ("code", "cell") and now[spot[0]].text != EMBED]
    if not spots:
        raise WouldLose("The editor has no place for the caret where the new text would go")

    def is_around(spot: tuple[int, int]) -> bool:
        containers = now[spot[0]].containers
        return all(block.containers[: len(containers)] == containers for block in blocks)

    spots.sort(key=is_around, reverse=True)
    spot = spots[-1 if another_way else 0]
    marker = _marker_like(now[spot[0]])
    pasted = [marker, *blocks, marker]
    if is_around(spot) and not another_way:  # Most editors nest what is pasted in the lists that the caret is in.
        outer = len(marker.containers) - (marker.containers[-1:] in (("ul",), ("ol",)))
        pasted = [block._replace(containers=block.containers[outer:]) for block in pasted]
    return [_paste(spot, pasted)]


def _remove(now: Document, first: int, following: int, another_way: bool) -> list[Edit]:
    if first > 0 and (now[first - 1].text == EMBED or now[first - 1].kind == "cell") == another_way:
        return [Edit(_end_of(now, first - 1), _end_of(now, following - 1))]
    if following > first + 1 or now[first].chars:
        return [Edit((first, 0), _end_of(now, following - 1))]
    return [Edit((first, 0), (first, 0))]


def _edit_text(at: int, block: Block, new: Sequence[Char]) -> list[Edit]:
    """Make the first run that differs right or, where new marks come among ordinary text, all that differs."""
    old = block.chars
    head = _count_alike(old, new)
    tail = _count_alike(old[head:][::-1], new[head:][::-1])
    going, coming = list(old[head : len(old) - tail]), list(new[head : len(new) - tail])
    old_runs, new_runs = _runs_of(going), _runs_of(coming)
    old_keys, new_keys = ([run[0].marks for run in runs] for runs in (old_runs, new_runs))
    if len(new_runs) <= max(len(old_runs), 1) or not all(map(_is_ordinary, going)) or not _is_writable(coming):
        tag, _, old_count, _, new_count = SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes()[0]
        going = [char for run in old_runs[: 1 if tag == "equal" else old_count] for char in run]
        coming = [char for run in new_runs[: 1 if tag == "equal" else new_count] for char in run]
    kept = _count_alike(going[::-1], coming[::-1])
    start, end, coming = head, head + len(going) - kept, coming[: len(coming) - kept]
    if not coming:
        return [Edit((at, start), (at, end))]
    text = text_of(coming)
    is_text = EMBED not in text and ("\n" not in text or block.kind == "code")
    if is_text and len(_runs_of(coming)) == 1 and (edits := _type(at, old, start, end, text, coming[0].marks)):
        return edits
    _check_writable(coming)
    # A space at either end of a paste is dropped, or turned into one that does not break.
    while coming[0].text.isspace() and start > 0 and _is_ordinary(old[start - 1]):
        start, coming = start - 1, [old[start - 1], *coming]
    while coming[-1].text.isspace() and end < len(old) and _is_ordinary(old[end]):
        end, coming = end + 1, [*coming, old[end]]
    return [Edit((at, start), (at, end), text_of(coming), f"<span>{inline_html_of(coming)}</span>")]


def _type(at: int, old: Sequence[Char], start: int, end: int, text: str, marks: frozenset[str]) -> list[Edit]:
    """Plain text takes the marks of its place, and only inside a run do all editors agree on what those are.

    So at a run's edge it goes in between two characters of the run, and the old ones are then erased on both sides.
    A few neighbours may be typed again with it, to find such a place or to keep a space away from its ends.
    """

    def has_marks(first: int, last: int) -> bool:
        stretch = range(first, last)
        return all(old[each].marks == marks if 0 <= each < len(old) else not marks for each in stretch)

    def ways(first: int, last: int) -> list[list[Edit]]:
        typed = text_of(old[first:start]) + text + text_of(old[end:last])
        if has_marks(first - 1, last + 1):
            return [[Edit((at, first), (at, last), typed)]]
        carets = [each for each in range(first, last + 1) if has_marks(each - 1, each + 1)]
        if not (carets and has_marks(first, start) and has_marks(end, last)):
            return []
        caret = carets[0]
        erasures = [Edit((at, caret + len(typed)), (at, last + len(typed))), Edit((at, first), (at, caret))]
        return [[Edit((at, caret), (at, caret), typed), *(each for each in erasures if each.start != each.end)]]

    firsts, lasts = range(max(start - 2, 0), start + 1), range(end, min(end + 2, len(old)) + 1)
    found = [way for first in firsts for last in lasts for way in ways(first, last)]
    return min(found, key=lambda way: (way[0].text != way[0].text.strip(), len(way), len(way[0].text)), default=[])


def _is_ordinary(char: Char) -> bool:
    return char.marks <= {"strong", "em", "strike", "code"}


def _is_writable(chars: Sequence[Char]) -> bool:
    return not any(char.others or char.is_fragile for char in chars if not char.text.isspace())


def _count_alike(old: Sequence[Char], new: Sequence[Char]) -> int:
    return sum(takewhile(bool, map(Char.looks_like, old, new)))


def _runs_of(chars: Sequence[Char]) -> list[list[Char]]:
    return [list(run) for _, run in groupby(chars, lambda char: char.marks)]


def _check_writable(chars: Sequence[Char], block: Block | None = None) -> None:
    if block and block.kind == "cell":
        raise WouldLose("The text of a table's cells can be changed, but no cell can be added or filled from empty")
    if (block and block.extra) or not _is_writable(chars):
        raise WouldLose("This editor cannot make that change without dropping something that Markdown cannot hold")
