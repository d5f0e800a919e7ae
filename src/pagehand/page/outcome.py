"""Watching a step: wait until the page has settled, and say what changed, so that the model need not look again."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.page.addresses import view_of, without_secrets
from pagehand.page.facts import Element, Happening
from pagehand.page.reading.excerpts import difference
from pagehand.page.reading.outline import Line
from pagehand.page.reading.reader import live_messages, page_address, read_lines, text_of, with_writes, write_lines
from pagehand.page.refusals import quoted
from pagehand.page.steps import Page
from pagehand.page.waiting import settled, until
from pagehand.page.writes.asking import AskTheUser
from pagehand.page.writes.report import WriteError, failures_among, sentence_on
from pagehand.page.writes.traffic import Judge, StepTraffic

NOTHING_CHANGED = "Nothing on the page changed."
#: How long a step waits for the requests and timers that it set off.
LONGEST_BUSY_SECONDS = 5
#: How long it waits for the answer to a write.
LONGEST_WRITE_SECONDS = 20
#: How long a step that did not ask stays open after it has altered a form, in case the page saves that by itself.
AUTOSAVE_SECONDS = 2
#: How long a page that shows no reaction at all is given to begin one.
PATIENCE_SECONDS = 0.6

_MOST_GONE_LINES = 6
_LONGEST_GONE_LINE = 160
_MOST_FAILED_READS = 3
_LONGEST_CHANGES_IN_FAILURE = 1000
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
    ("chooser", None): "The page asked for the browser's file chooser, which only the user can answer. To give it an "
    "attached file, use fill_fields on the same ref.",
    ("left", None): "Another page loaded, and the user has since come back to this one.",
}


@asynccontextmanager
async def watching(
    page: Page,
    signal: AbortSignal,
    element: Element | None,
    *,
    judge: Judge | None,
    is_filling: bool = False,
    is_typing: bool = False,
) -> AsyncIterator[dict[str, Any]]:
    """Send a step's events inside this. The dict that it gives is filled with what changed when the block ends.

    `judge` decides each write that the step sets off. None lets them all go, for a step that has the user's yes.
    Raises a WriteError if a write failed, or was not let go.
    """
    dom = page.dom
    address, before = page_address(dom), await read_lines(dom, signal)
    known = page.refs.still_as_shown(dom)
    result: dict[str, Any] = {}
    began = time.monotonic()
    traffic = page.traffic.begin(dom, element, judge, page.is_write)
    dom.begin_step(traffic.number, element)
    try:
        yield result
        await _wait_for_reaction(traffic, signal, began, is_typing)
        is_finished = await _wait_until_done(page, traffic, signal, began)
    finally:
        if not (judge or traffic.writes) and dom.status().has_edited_form:
            page.traffic.expect_saving(AUTOSAVE_SECONDS)
        happenings = dom.end_step()
        page.traffic.end(traffic)
    for write in traffic.writes:
        if Happening("left") in happenings and write.status == "open" and write.request.kind == "form":
            page.traffic.ledger.note(dom, write, "unanswered")

    was_submitted = Happening("submit") in happenings
    # A page may check its fields as they change, and that is no refusal to submit.
    unsaid = ("submit", "invalid") if is_filling else ("submit",)
    notes = [*dict.fromkeys(_note_on(happening) for happening in happenings if happening.kind not in unsaid)]
    if dom.navigation(began) == "given up":
        notes.append(_NO_PAGE_CAME)
    elif not is_finished and not any(write.status == "open" for write in traffic.writes):
        notes.append(_STILL_BUSY)
    after, new_address = await read_lines(dom, signal), page_address(dom)
    if view_of(new_address["url"]) != view_of(address["url"]):
        result |= new_address | write_lines(page, after, range(len(after))).as_result("outline")
    else:
        result |= {key: value for key, value in new_address.items() if value != address[key]}
        # A form that is refused for the same reason as before changes nothing, so its invalid fields are shown again.
        invalid = {line.element for line in after if was_submitted and line.element and "[invalid]" in line.head}
        result |= _changes(page, before, after, also=invalid | (known - page.refs.still_as_shown(dom)))
        if was_submitted and result["changes"] == NOTHING_CHANGED and not traffic.writes:
            notes.append(_SILENT_SUBMIT)
        elif was_submitted and element and not dom.inspect(element).is_rendered:
            notes.append(_SUBMITTED_AND_CLOSED)
    # Another site's failure, such as that of blocked analytics, says nothing of the step.
    failed_reads = [read for read in traffic.failed_reads if read.request.is_same_origin]
    notes += [*dict.fromkeys(sentence_on(read.to_json()) for read in failed_reads)][:_MOST_FAILED_READS]
    result |= live_messages(dom) | ({"notes": notes} if notes else {})
    result |= with_writes(result, page.traffic.ledger.take(dom, traffic.writes))
    if failures := failures_among(traffic.writes):
        is_refusal = any(write.status == "blocked" for write in failures)
        raise WriteError(failure_words(result), "declined" if is_refusal else "write_failed", result)


async def wait_for_rest(page: Page, signal: AbortSignal) -> None:
    """Inside a step, wait as its end would: for what it has set off so far, and for the page to be still."""
    await _wait_until_done(page, page.traffic.latest, signal, page.traffic.latest.began_at)


async def wait_for_saving(page: Page, signal: AbortSignal) -> None:
    """Call this before changing a field.

    When its autosave is answered, a page may count all that its form then holds as saved. It never sends a change that
    was made while the save was on its way.
    """
    if page.traffic.may_be_saving:
        await until(lambda: not page.traffic.may_be_saving, LONGEST_BUSY_SECONDS, signal)
        await settled(page.dom, signal)


@asynccontextmanager
async def watching_undo(page: Page, element: Element, *, must_write: bool) -> AsyncIterator[None]:
    """Send an Undo's events inside this. The user has asked for it, so its writes need no further yes.

    Raises an ActionError unless each of those worked and, with `must_write`, there was one.
    """
    signal, began = AbortSignal(), time.monotonic()
    traffic = page.traffic.begin(page.dom, element, None, page.is_write)
    page.dom.begin_step(traffic.number, element)
    try:
        yield
        if await until(lambda: traffic.writes, LONGEST_BUSY_SECONDS * must_write, signal):
            await _wait_until_done(page, traffic, signal, began)
    finally:
        page.dom.end_step()
        page.traffic.end(traffic)
    is_unanswered = any(write.status == "open" for write in traffic.writes)
    if is_unanswered or failures_among(traffic.writes) or (must_write and not traffic.writes):
        raise ActionError("The fields show their old values, but the page has not saved those")


async def _wait_for_reaction(traffic: StepTraffic, signal: AbortSignal, began: float, is_typing: bool) -> None:
    dom = traffic.dom

    def has_reacted() -> bool:
        status = dom.status()
        # Typing changes the field itself, which says nothing of whether suggestions are still to come.
        has_changed = status.seconds_since_change < time.monotonic() - began and not is_typing
        has_written = bool(traffic.writes) and not is_typing
        return has_changed or has_written or status.has_happenings or dom.navigation(began) == "under way"

    await until(has_reacted, PATIENCE_SECONDS, signal)


async def _wait_until_done(page: Page, traffic: StepTraffic, signal: AbortSignal, began: float) -> bool:
    """Gives False if the page was still busy when the time was up. The judge's own time does not count."""
    dom, since = page.dom, time.monotonic()

    def is_busy() -> bool:
        waited, status = time.monotonic() - since, dom.status()
        # If that page arrives, this one ends here, and the new one answers the call.
        if (navigation := dom.navigation(began)) == "under way":
            return True
        unanswered = [write for write in traffic.writes if write.status == "open"]
        if any(write.request.kind != "form" or not navigation for write in unanswered):
            is_form_alone = all(write.request.kind == "form" for write in unanswered)
            return waited < (LONGEST_BUSY_SECONDS if is_form_alone else LONGEST_WRITE_SECONDS)
        if isinstance(traffic.judge, AskTheUser) and not traffic.writes:
            late_write_seconds = page.traffic.late_writes.get(traffic.target, -math.inf) + PATIENCE_SECONDS
            if waited < max(late_write_seconds, AUTOSAVE_SECONDS * status.has_edited_form):
                return True
        return status.is_busy and waited < LONGEST_BUSY_SECONDS

    while True:
        if traffic.judging:
            await signal.race(asyncio.shield(traffic.judging))
            since = time.monotonic()
        elif is_busy():
            await until(lambda: traffic.judging or not is_busy(), math.inf, signal)
        else:
            await settled(dom, signal)
            if not (traffic.judging or is_busy()):
                return not dom.status().is_busy


def failure_words(result: dict[str, Any]) -> str:
    """A call that fails has only a message, so that says what its result would have."""
    worked = [row for row in result.get("requests", ()) if isinstance(row["status"], int) and row["status"] < 400]
    sentences = [*result.get("notes", ()), *map(sentence_on, worked)]
    sentences += [f"The page said {quoted(text)}." for text in result.get("said", ())]
    if "outline" in result:
        sentences.append(f"The page is now at {result['url']}.")
    elif result["changes"] not in ("", NOTHING_CHANGED):
        sentences.append(
            f"The page shows this, which may not be saved:\n{result['changes'][:_LONGEST_CHANGES_IN_FAILURE]}"
        )
    return " ".join(sentences)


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
    return _NOTES[happening.kind, happening.went_ahead].format(text=quoted(without_secrets(happening.text), 1000))
