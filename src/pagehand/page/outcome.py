"""Watching a step: wait until the page has settled, and say what changed, so that the model need not look again."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand.page.addresses import view_of
from pagehand.page.dom import Dom
from pagehand.page.excerpts import difference
from pagehand.page.facts import Element, Happening
from pagehand.page.outline import Line
from pagehand.page.reading import live_messages, page_address, read_lines, text_of, write_lines
from pagehand.page.refusals import quoted
from pagehand.page.steps import Page
from pagehand.page.waiting import settled, until

NOTHING_CHANGED = "Nothing on the page changed."
#: How long a step waits for the requests and timers that it set off.
LONGEST_BUSY_SECONDS = 5
#: How long a page that shows no reaction at all is given to begin one.
PATIENCE_SECONDS = 0.6

_MOST_GONE_LINES = 6
_LONGEST_GONE_LINE = 160
#: New text gets refs only in a small change, such as a list of suggestions.
_MOST_OFFERED_LINES = 60
_NO_PAGE_CAME = (
    "The browser asked for another page, and none came. It was a download or an empty answer, or it is late."
)
_STILL_BUSY = "The page was still waiting for an answer. Read it again to see the outcome."
_SILENT_SUBMIT = "The form was submitted to the page's own script, which showed neither an error nor a confirmation."
_SUBMITTED_AND_CLOSED = "The form was submitted to the page's own script, which then took it away."
#: The words for each kind of happening, by whether it went ahead.
_NOTES: dict[tuple[str, bool | None], str] = {
    ("confirm", True): "The browser asked the user {text}, and they chose OK.",
    ("confirm", False): "The browser asked the user {text}, and they chose Cancel.",
    ("prompt", True): "The browser asked the user {text}, and they answered.",
    ("prompt", False): "The browser asked the user {text}, and they cancelled.",
    ("alert", True): "The browser told the user {text}.",
    ("tab", True): "A new tab opened. You cannot see or work it, and you are still on this page.",
    ("tab", False): "The page tried to open a new tab, and the browser blocked it. No tab opened. "
    "The user can open it.",
    ("tab", None): "The form was sent to a new tab, unless the browser blocked that. You cannot see it.",
    ("download", None): "The browser was asked to download a file.",
    ("left", None): "Another page loaded, and the user has since come back to this one.",
}


@asynccontextmanager
async def watching(
    page: Page, signal: AbortSignal, element: Element | None, *, is_filling: bool = False, is_typing: bool = False
) -> AsyncIterator[dict[str, Any]]:
    """Send a step's events inside this. The dict that it gives is filled with what changed when the block ends."""
    dom = page.dom
    address, before = page_address(dom), await read_lines(dom, signal)
    known = page.refs.still_as_shown(dom)
    result: dict[str, Any] = {}
    began = time.monotonic()
    dom.begin_step(element)
    try:
        yield result
        is_finished = await _wait_for_reaction(dom, signal, began, is_typing)
        # If that page arrives, this one ends here, and the new one answers the call.
        while dom.navigation(began) == "under way":
            await signal.sleep(0.05)
    finally:
        happenings = dom.end_step()

    was_submitted = Happening("submit") in happenings
    # A page may check its fields as they change, and that is no refusal to submit.
    unsaid = ("submit", "invalid") if is_filling else ("submit",)
    notes = [*dict.fromkeys(_note_on(happening) for happening in happenings if happening.kind not in unsaid)]
    if dom.navigation(began) == "given up":
        notes.append(_NO_PAGE_CAME)
    elif not is_finished:
        notes.append(_STILL_BUSY)
    after, new_address = await read_lines(dom, signal), page_address(dom)
    if view_of(new_address["url"]) != view_of(address["url"]):
        result |= new_address | write_lines(page, after, range(len(after))).as_result("outline")
    else:
        result |= {key: value for key, value in new_address.items() if value != address[key]}
        # A form that is refused for the same reason as before changes nothing, so its invalid fields are shown again.
        invalid = {line.element for line in after if was_submitted and line.element and "[invalid]" in line.head}
        result |= _changes(page, before, after, also=invalid | (known - page.refs.still_as_shown(dom)))
        if was_submitted and result["changes"] == NOTHING_CHANGED:
            notes.append(_SILENT_SUBMIT)
        elif was_submitted and element and not dom.inspect(element).is_rendered:
            notes.append(_SUBMITTED_AND_CLOSED)
    result |= live_messages(dom) | ({"notes": notes} if notes else {})


async def _wait_for_reaction(dom: Dom, signal: AbortSignal, began: float, is_typing: bool) -> bool:
    """Gives False if the page was still busy when the time was up."""

    def has_reacted() -> bool:
        status = dom.status()
        # Typing changes the field itself, which says nothing of whether suggestions are still to come.
        has_changed = status.seconds_since_change < time.monotonic() - began and not is_typing
        return has_changed or status.has_happenings or dom.navigation(began) == "under way"

    await until(has_reacted, PATIENCE_SECONDS, signal)
    deadline = time.monotonic() + LONGEST_BUSY_SECONDS
    while True:
        await until(lambda: not dom.status().is_busy, deadline - time.monotonic(), signal)
        await settled(dom, signal)
        if not (is_busy := dom.status().is_busy) or time.monotonic() >= deadline:
            return not is_busy


def _changes(page: Page, before: list[Line], after: list[Line], also: set[Element]) -> dict[str, Any]:
    changed, gone = difference(before, after, page.refs.given, also)
    result = write_lines(page, after, changed, offers_text=len(changed) <= _MOST_OFFERED_LINES).as_result("changes")
    result["changes"] = result["changes"] or ("Nothing new appeared." if gone else NOTHING_CHANGED)
    if gone:
        listed = [text_of(line._replace(depth=0))[:_LONGEST_GONE_LINE] for line in gone[:_MOST_GONE_LINES]]
        rest = [f"- … {len(gone) - len(listed)} more"] if len(gone) > len(listed) else []
        result["gone"] = "\n".join(listed + rest)
    return result


def _note_on(happening: Happening) -> str:
    if happening.kind == "invalid":
        field = f"the field {quoted(happening.label)}" if happening.label else "a field"
        return f"The browser found {field} invalid, and does not submit its form. {happening.text}".strip()
    return _NOTES[happening.kind, happening.went_ahead].format(text=quoted(happening.text, 1000))
