"""Watching a step: wait until the page has settled, and say what changed, so that the model need not look again."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.browser._adapters.navigation import navigation_under_way, navigation_was_given_up
from pagehand.browser.page.controls import quoted
from pagehand.browser.page.excerpts import difference
from pagehand.browser.page.outline import Line
from pagehand.browser.page.reading import live_messages, page_address, read_lines, text_of, write_lines
from pagehand.browser.page.refs import refs
from pagehand.browser.page.script import dom
from pagehand.browser.page.waiting import settled, until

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
_SUBMITTED = {"kind": "submit"}
_SILENT_SUBMIT = "The form was submitted to the page's own script, which showed neither an error nor a confirmation."
_SUBMITTED_AND_CLOSED = "The form was submitted to the page's own script, which then took it away."
_TAB_NOTES = {
    True: "A new tab opened. You cannot see or work it, and you are still on this page.",
    False: "The page tried to open a new tab, and the browser blocked it. No tab opened. The user can open it.",
    None: "The form was sent to a new tab, unless the browser blocked that. You cannot see it.",
}


@asynccontextmanager
async def watching(
    signal: AbortSignal, element: Any = None, *, is_filling: bool = False, is_typing: bool = False
) -> AsyncIterator[dict[str, Any]]:
    """Send a step's events inside this. The dict that it gives is filled with what changed when the block ends."""
    address, before = page_address(), await read_lines(signal)
    known = refs.still_as_shown()
    result: dict[str, Any] = {}
    began, activity = monotonic(), dom.beginActivity(element)
    try:
        yield result
        is_finished = await _wait_for_reaction(activity, signal, began, is_typing)
        while navigation_under_way():  # If that page arrives, this one ends here, and the new one answers the call.
            await signal.sleep(0.05)
    finally:
        happenings = jsondata.decode(activity.end())

    if is_filling:  # A page may check its fields as they change, and that is no refusal to submit.
        happenings = [happening for happening in happenings if happening["kind"] != "invalid"]
    was_submitted = _SUBMITTED in happenings
    notes = [*dict.fromkeys(_note_on(happening) for happening in happenings if happening != _SUBMITTED)]
    if navigation_was_given_up(began):
        notes.append(_NO_PAGE_CAME)
    elif not is_finished:
        notes.append(_STILL_BUSY)
    after, new_address = await read_lines(signal), page_address()
    if _place_of(new_address["url"]) != _place_of(address["url"]):
        excerpt = write_lines(after, range(len(after)))
        result |= new_address | {"outline": excerpt.text} | ({} if excerpt.next is None else {"next": excerpt.next})
    else:
        result |= {key: value for key, value in new_address.items() if value != address[key]}
        # A form that is refused for the same reason as before changes nothing, so its invalid fields are shown again.
        invalid = {line.number for line in after if was_submitted and "[invalid]" in line.head} - {0}
        result |= _changes(before, after, also=invalid | (known - refs.still_as_shown()))
        if was_submitted and result["changes"] == NOTHING_CHANGED:
            notes.append(_SILENT_SUBMIT)
        elif was_submitted and element is not None and not dom.isRendered(element):
            notes.append(_SUBMITTED_AND_CLOSED)
    result |= live_messages() | ({"notes": notes} if notes else {})


async def _wait_for_reaction(activity: Any, signal: AbortSignal, began: float, is_typing: bool) -> bool:
    """Gives False if the page was still busy when the time was up."""

    def has_reacted() -> bool:
        # Typing changes the field itself, which says nothing of whether suggestions are still to come.
        has_changed = dom.secondsSinceChange() < monotonic() - began and not is_typing
        return has_changed or activity.hasHappenings() or navigation_under_way()

    await until(has_reacted, PATIENCE_SECONDS, signal)
    deadline = monotonic() + LONGEST_BUSY_SECONDS
    while True:
        await until(lambda: not activity.isBusy(), deadline - monotonic(), signal)
        await settled(signal)
        if not activity.isBusy() or monotonic() >= deadline:
            return not activity.isBusy()


def _place_of(url: str) -> tuple[str, str]:
    """What tells one view of a single-page app from another: the path, or a route after the `#`."""
    parts = urlsplit(url)
    return parts.path, parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!/")) else ""


def _changes(before: list[Line], after: list[Line], also: set[int]) -> dict[str, Any]:
    changed, gone = difference(before, after, refs.has_ref, also)
    excerpt = write_lines(after, changed, offers_text=len(changed) <= _MOST_OFFERED_LINES)
    result: dict[str, Any] = {"changes": excerpt.text or ("Nothing new appeared." if gone else NOTHING_CHANGED)}
    if gone:
        listed = [text_of(line._replace(depth=0))[:_LONGEST_GONE_LINE] for line in gone[:_MOST_GONE_LINES]]
        rest = [f"- … {len(gone) - len(listed)} more"] if len(gone) > len(listed) else []
        result["gone"] = "\n".join(listed + rest)
    if excerpt.next is not None:
        result["next"] = excerpt.next
    return result


def _note_on(happening: dict[str, Any]) -> str:
    """Words for something that `web/page/activity.js` noticed."""
    match happening:
        case {"kind": "confirm", "text": text, "agreed": agreed}:
            return f"The browser asked the user {quoted(text, 1000)}, and they chose {'OK' if agreed else 'Cancel'}."
        case {"kind": "prompt", "text": text, "agreed": agreed}:
            return f"The browser asked the user {quoted(text, 1000)}, and they {'answered' if agreed else 'cancelled'}."
        case {"kind": "alert", "text": text}:
            return f"The browser told the user {quoted(text, 1000)}."
        case {"kind": "tab", "opened": opened}:
            return _TAB_NOTES[opened]
        case {"kind": "invalid", "label": label, "text": text}:
            field = f"the field {quoted(label)}" if label else "a field"
            return f"The browser found {field} invalid, and does not submit its form. {text}".strip()
        case {"kind": "download"}:
            return "The browser was asked to download a file."
        case _:
            return "Another page loaded, and the user has since come back to this one."
