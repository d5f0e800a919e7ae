"""Reading the page, and writing lines out for the model within the size limit."""

import asyncio
from itertools import islice
from typing import Any, NamedTuple

import js

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.browser.page.excerpts import matching, with_context
from pagehand.browser.page.outline import Line, dialogs_first, lines_of
from pagehand.browser.page.refs import refs
from pagehand.browser.page.script import dom
from pagehand.browser.page.waiting import settled, until

#: The most characters of outline in one result.
OUTLINE_LIMIT = 12_000

_LINES_BETWEEN_PAUSES = 4000
_ROOM_FOR_A_REF = len(" [ref=e1234567]")
_DEEPEST_INDENT = 12
_LONGEST_LOAD_SECONDS = 5
_JUST_LOADED_MS = 3000
_TOO_LARGE = "The page is too large or too deeply nested to be read whole. Some of it is missing from this outline."


class Excerpt(NamedTuple):
    """Lines as the model sees them."""

    text: str
    #: The position of the first line that did not fit, if any.
    next: int | None


async def read_lines(signal: AbortSignal, element: Any = None) -> list[Line]:
    """The outline of the page in scope, or of one element. The page gets a turn now and then while this runs."""
    carry_on = dom.beginGathering(element)
    while (text := carry_on()) is None:
        await asyncio.sleep(0)
        signal.raise_if_aborted()
    gathered = jsondata.decode(text)
    lines: list[Line] = []
    source = lines_of(gathered["facts"], all_options=element is not None)
    while len(batch := list(islice(source, _LINES_BETWEEN_PAUSES))) == _LINES_BETWEEN_PAUSES:
        lines += batch
        await asyncio.sleep(0)
    warning = [Line(0, "note", _TOO_LARGE)] if gathered["isCut"] else []
    return warning + dialogs_first(lines + batch)


def write_lines(lines: list[Line], positions: range | list[int], *, offers_text: bool = False) -> Excerpt:
    """Write as many of these lines as fit, after those that they are nested in, and give each control its ref.

    With `offers_text`, the plain text among them gets refs too. A page may handle clicks on text without any sign.
    """
    fitting: list[int] = []
    room = OUTLINE_LIMIT
    for position in positions:
        if (room := room - _size_of(lines[position], offers_text)) < 0:
            break
        fitting.append(position)
    shown = fitting if not fitting or fitting[-1] == len(fitting) - 1 else with_context(lines, fitting)
    excess = sum(_size_of(lines[position], offers_text) for position in shown) - OUTLINE_LIMIT
    while excess > 0 and len(fitting) > 1:
        excess -= _size_of(lines[fitting.pop()], offers_text)
    shown = [position for position in shown if position <= fitting[-1]]

    offered = set(fitting) if offers_text else ()
    with_ref = {
        position: line.number
        for position in shown
        if (line := lines[position]).number and (line.is_target or position in offered or refs.has_ref(line.number))
    }
    ref_of = refs.show(list(with_ref.values()))
    text = "\n".join(text_of(lines[position], ref_of.get(with_ref.get(position, 0))) for position in shown)
    return Excerpt(text, positions[len(fitting)] if len(fitting) < len(positions) else None)


def text_of(line: Line, ref: int | None = None) -> str:
    """One line as the model sees it."""
    # A page's own text must not be able to pass for a ref.
    head, text = line.head.replace("[ref=", "[ref ="), line.text.replace("[ref=", "[ref =")
    indent = "  " * min(line.depth, _DEEPEST_INDENT)
    return f"{indent}- {head}{f' [ref=e{ref}]' if ref else ''}{': ' if text else ''}{text}"


def _size_of(line: Line, offers_text: bool) -> int:
    has_ref = line.is_target or offers_text or refs.has_ref(line.number)
    return len(text_of(line)) + 1 + _ROOM_FOR_A_REF * has_ref


def page_address() -> dict[str, Any]:
    """The page's `title` and `url`."""
    address: dict[str, Any] = jsondata.decode(dom.describePage())
    return address


def live_messages() -> dict[str, Any]:
    """What live regions, such as toasts, have said since the last result, under the key `said` if there is any."""
    said = jsondata.decode(dom.takeMessages())
    return {"said": said} if said else {}


async def read_page(
    signal: AbortSignal, element: Any = None, find: str | None = None, offset: int = 0
) -> dict[str, Any]:
    """The result of the action `read_page`."""
    if js.document.readyState != "complete" or js.performance.now() < _JUST_LOADED_MS:
        await until(lambda: js.document.readyState == "complete", _LONGEST_LOAD_SECONDS, signal)
        await settled(signal)
    lines = await read_lines(signal, element)
    find = find and find.strip()
    positions = [p for p in matching(lines, find) if p >= offset] if find else range(offset, len(lines))
    excerpt = write_lines(lines, positions, offers_text=bool(find))
    result = page_address() | {"outline": excerpt.text} | live_messages()
    if excerpt.next is not None:
        result["next"] = excerpt.next
    if not positions and (find or offset):
        result["notes"] = [
            "Nothing matches. A long list may show more once scrolled." if find else "The outline ends sooner."
        ]
    return result
