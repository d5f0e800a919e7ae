"""Reading the page, and writing lines out for the model within the size limit."""

import asyncio
import re
from itertools import islice
from typing import Any, NamedTuple

from pagehand._shared.abort import AbortSignal
from pagehand._shared.unseen import without_unseen
from pagehand.page.addresses import without_secrets
from pagehand.page.dom import Dom
from pagehand.page.facts import Element
from pagehand.page.reading.excerpts import matching, with_context
from pagehand.page.reading.outline import Line, dialogs_first, lines_of
from pagehand.page.steps import Page
from pagehand.page.waiting import settled, until
from pagehand.page.writes.traffic import Judge

#: The most characters of outline in one result.
OUTLINE_LIMIT = 12_000

_LINES_BETWEEN_PAUSES = 4000
_ROOM_FOR_A_REF = len(" [ref=e1234567]")
_DEEPEST_INDENT = 12
_LONGEST_LOAD_SECONDS = 5
_JUST_LOADED_SECONDS = 3
_MAY_HIDE_SOMETHING = re.compile(r"[^\d ] ?[=:]|[\u202a-\u206f\U000e0000-\U000e0fff]")
_NOT_ALL_SEARCHED = "The page is too large or too deeply nested to be read whole, so only a part of it was searched."
_TOO_LARGE = "The page is too large or too deeply nested to be read whole. Some of it is missing from this outline."


class Excerpt(NamedTuple):
    """Lines as the model sees them."""

    text: str
    #: The position of the first line that did not fit, if any.
    next: int | None

    def as_result(self, key: str) -> dict[str, Any]:
        return {key: self.text} | ({} if self.next is None else {"next": self.next})


async def read_lines(
    dom: Dom, signal: AbortSignal, element: Element | None = None, *, all_options: bool = False
) -> list[Line]:
    """The outline of the page in scope, or of one element. The page gets a turn now and then while this runs."""
    snapshot = dom.read(element, False)
    while snapshot is None:
        await asyncio.sleep(0)
        signal.raise_if_aborted()
        snapshot = dom.read(element, True)
    lines: list[Line] = []
    source = map(_without_secrets, lines_of(snapshot.facts, all_options=all_options or element is not None))
    while len(batch := list(islice(source, _LINES_BETWEEN_PAUSES))) == _LINES_BETWEEN_PAUSES:
        lines += batch
        await asyncio.sleep(0)
    warning = [Line(0, "note", _TOO_LARGE)] if snapshot.is_cut else []
    return warning + dialogs_first(lines + batch)


def _without_secrets(line: Line) -> Line:
    """The page's script has dealt with secret shapes, but not with a text such as `"password": "…"`.

    A field's value is given whole or not at all, or else the model might write the mask back into it.
    """
    if not _MAY_HIDE_SOMETHING.search(line.text):
        return line
    return line._replace(text=(without_unseen if line.is_target else without_secrets)(line.text))


def write_lines(
    page: Page,
    lines: list[Line],
    positions: range | list[int],
    *,
    offers_text: bool = False,
    limit: int = OUTLINE_LIMIT,
) -> Excerpt:
    """Write as many of these lines as fit, after those that they are nested in, and give each control its ref.

    With `offers_text`, the plain text among them gets refs too. A page may handle clicks on text without any sign.
    """
    given = page.refs.given

    def size_of(position: int) -> int:
        line = lines[position]
        return len(text_of(line)) + 1 + _ROOM_FOR_A_REF * (line.is_target or offers_text or line.element in given)

    fitting: list[int] = []
    room = limit
    for position in positions:
        if (room := room - size_of(position)) < 0:
            break
        fitting.append(position)
    shown = fitting if not fitting or fitting[-1] == len(fitting) - 1 else with_context(lines, fitting)
    excess = sum(map(size_of, shown)) - limit
    while excess > 0 and len(fitting) > 1:
        excess -= size_of(fitting.pop())
    shown = [position for position in shown if position <= fitting[-1]]

    offered = set(fitting) if offers_text else ()
    with_ref = {
        position: line.element
        for position in shown
        if (line := lines[position]).element and (line.is_target or position in offered or line.element in given)
    }
    page.refs.show(page.dom, list(filter(None, with_ref.values())))
    text = "\n".join(text_of(lines[position], given.get(with_ref.get(position))) for position in shown)
    return Excerpt(text, positions[len(fitting)] if len(fitting) < len(positions) else None)


def text_of(line: Line, ref: int | None = None) -> str:
    """One line as the model sees it."""
    # A page's own text must not be able to pass for a ref.
    head, text = line.head.replace("[ref=", "[ref ="), line.text.replace("[ref=", "[ref =")
    indent = "  " * min(line.depth, _DEEPEST_INDENT)
    return f"{indent}- {head}{f' [ref=e{ref}]' if ref else ''}{': ' if text else ''}{text}"


def page_address(dom: Dom) -> dict[str, Any]:
    """The page's `title` and `url`."""
    status = dom.status()
    return {"title": without_secrets(status.title), "url": without_secrets(status.url)}


def live_messages(dom: Dom) -> dict[str, Any]:
    """What live regions have said since the last result, under the key `said` if there is any."""
    return {"said": list(map(without_secrets, said))} if (said := dom.take_messages()) else {}


def with_writes(result: dict[str, Any], writes: dict[str, Any]) -> dict[str, Any]:
    """The result, with the `requests` and the further `notes` that the ledger gave."""
    notes = result.get("notes", []) + writes.get("notes", [])
    return result | writes | ({"notes": notes} if notes else {})


async def read_page(
    page: Page,
    signal: AbortSignal,
    element: Element | None = None,
    find: str | None = None,
    offset: int = 0,
    judge: Judge | None = None,
) -> dict[str, Any]:
    """The result of the action `read_page`. `judge` decides the writes that a grid sends as `find` scrolls it."""
    dom, status = page.dom, page.dom.status()
    if not status.is_loaded or status.seconds_open < _JUST_LOADED_SECONDS:
        await until(lambda: dom.status().is_loaded, _LONGEST_LOAD_SECONDS, signal)
        await settled(dom, signal)
    find = find and find.strip()
    lines = await read_lines(dom, signal, element, all_options=bool(find))
    notes: list[str] = []
    if find and (grids := [line.element for line in lines if line.element and "[partly drawn]" in line.head]):
        await dom.load_part("page_grids")
        from pagehand.page.grids.search import Search

        searches = [Search(page, grid, signal, find) for grid in grids]
        for search in searches:
            await search.run(judge)
        lines = await read_lines(dom, signal, element, all_options=True)
        for search in searches:
            lines, notes = search.added_to(lines), notes + search.notes
    positions = [p for p in matching(lines, find) if p >= offset] if find else range(offset, len(lines))
    excerpt = write_lines(page, lines, positions, offers_text=bool(find))
    result = page_address(dom) | excerpt.as_result("outline") | live_messages(dom)
    if find and lines and lines[0].text == _TOO_LARGE:
        result["notes"] = [_NOT_ALL_SEARCHED]
    elif not positions and (find or offset):
        result["notes"] = [
            "Nothing matches. A long list may show more once scrolled." if find else "The outline ends sooner."
        ]
    return with_writes(with_writes(result, {"notes": notes} if notes else {}), page.traffic.ledger.take(dom))
