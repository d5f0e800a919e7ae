"""Goes through a job's rows, asks the user between them where it must, and gives the result."""

import time
from contextlib import suppress
from typing import Any

from pagehand._shared.abort import Aborted, AbortSignal
from pagehand._shared.log import logger
from pagehand._shared.platform import platform
from pagehand.actions import ActionError
from pagehand.actions.calls.lasting import CallLost
from pagehand.jobs import card
from pagehand.jobs.ledger import MOST_TROUBLES, Outcome
from pagehand.jobs.row import Row
from pagehand.jobs.watch import RowLost
from pagehand.jobs.work import Work
from pagehand.messages import gettext, ngettext
from pagehand.page.reading.reader import page_address, read_lines, write_lines

_MOST_LISTED_TROUBLES = 20
_LONGEST_OUTLINE = 4000
#: A row that loses its page more often than this fails, or a page that reloads itself would hold the job for ever.
_MOST_RESTARTS = 8


async def run_job(work: Work) -> dict[str, Any]:
    """Run the job from where its ledger stands. If it loads a page, this never returns, and that page goes on."""
    try:
        with work.stage.noticing_loads(work.note_load):
            notes = await _run_rows(work)
        work.keep()
    except CallLost:
        raise ActionError("Another page has taken this job on") from None
    work.stage.hide_bar()
    return await _result(work, notes)


async def _run_rows(work: Work) -> list[str]:
    """Gives what ended the job early, if that was not one of its rows."""
    ledger = work.ledger
    try:
        if work.call.resumed is None:
            work.stage.hide_bar()
            await work.store()
        else:
            work.show_bar()
            await _take_up_row(work)
        while not ledger.is_over:
            if not (ledger.step or ledger.is_writing or await _may_go_on(work)):
                raise Aborted
            await _run_row(work)
    except Aborted:
        return ["The user stopped the job. Do not run the rest unless they ask, or you have mended a row for them."]
    except ActionError as error:
        return [str(error)]
    except CallLost:
        raise
    except Exception:
        logger.exception("A job failed")  # The result must still say which rows were entered.
        return ["The job broke off with an error of its own."]
    return []


async def _take_up_row(work: Work) -> None:
    """This page is new to the job. Unless one of the row's own steps asked for it, the row has lost its page."""
    ledger, arrival = work.ledger, work.stage.arrival
    work.is_new_page = ledger.is_carried and work.call.is_from_this_tab and arrival.was_asked_for
    # Someone who goes to another page has something else in mind, and is not dragged back unasked.
    work.call.is_paused |= work.call.is_from_this_tab and arrival.by == "navigate" and not arrival.was_asked_for
    ledger.is_carried = False
    if work.stage.take_errand() and work.call.is_from_this_tab and ledger.step == len(work.steps) - 1:
        await _end_row(work, "done")
    elif work.is_new_page:
        # Whatever was filled in since the last click has gone with its page, unless a file has sent its form off.
        steps, sent = work.steps, ledger.uploaded if arrival.by == "navigate" else []
        ledger.step += ledger.step in ledger.uploaded
        while (
            0 < ledger.step < len(steps)
            and steps[ledger.step].do != "expect"
            and steps[ledger.step - 1].do in ("fill", "point")
            and ledger.step - 1 not in sent
        ):
            ledger.step, ledger.values = ledger.step - 1, {}
            ledger.restarts += steps[ledger.step - 1].do != "fill"
    elif not ledger.is_over:
        _lose_row(work)
    work.keep()


def _lose_row(work: Work) -> None:
    ledger = work.ledger
    if ledger.is_writing:
        ledger.end_row("unknown")
    else:
        ledger.step, ledger.values, ledger.is_untidy = 0, {}, True
        ledger.restarts += 1


async def _run_row(work: Work) -> None:
    ledger = work.ledger
    work.show_progress()
    if ledger.restarts > _MOST_RESTARTS:
        ledger.end_row("unknown" if ledger.is_writing else "failed", "", gettext("The page kept loading again."))
        return
    try:
        ending = await Row(work).run()
    except RowLost:
        _lose_row(work)
        work.keep()
        return
    await _end_row(work, *ending)


async def _end_row(work: Work, outcome: Outcome, words: str = "", cause: str = "") -> None:
    work.ledger.seconds += max(0, time.time() - work.ledger.began_at)
    work.ledger.end_row(outcome, words, cause)
    await work.store()


async def _may_go_on(work: Work) -> bool:
    ledger, call = work.ledger, work.call
    go_on, stop = gettext("Go on"), gettext("Stop the job")
    work.check_wanted()
    counts = ledger.counts()
    if ledger.awaits_skip:
        position, (outcome, words, cause) = max((int(key), each) for key, each in ledger.troubles.items())
        prompt = card.skip_question(position + 1, outcome, words, ledger.cause_for_user or cause)
        if not await work.ask(prompt, gettext("Skip it"), stop, position):
            return False
    elif ledger.asks_after_first and counts["done"]:
        rest = counts["not_run"]
        prompt = ngettext(
            "The first row is done. Go on with {count} more row?",
            "The first row is done. Go on with {count} more rows?",
            rest,
        )
        if not await work.ask(prompt, go_on, stop):
            return False
        ledger.asks_after_first = False
    elif call.is_paused:
        prompt = gettext("The job is paused.") + " " + card.standing(ledger)
        if not await work.ask(prompt, go_on, stop):
            return False
    ledger.awaits_skip = call.is_paused = False
    ledger.began_at = time.time()
    return True


async def _result(work: Work, notes: list[str]) -> dict[str, Any]:
    ledger, dom = work.ledger, work.page.dom
    counts, outcomes = ledger.counts(), ledger.outcomes()
    work.call.label = card.standing(ledger)
    result: dict[str, Any] = {key: counts[key] for key in ("done", "failed", "unknown", "not_run")}
    result |= {"left_out_by_user": counts["left_out"]} if counts["left_out"] else {}
    troubles = [
        {"row": position + 1, "outcome": outcome, "cells": work.rows.at(position), "message": words}
        for position, (outcome, words) in enumerate(outcomes)
        if outcome in ("failed", "unknown")
    ]
    result |= {"rows": troubles[:_MOST_LISTED_TROUBLES]} if troubles else {}
    if len(ledger.troubles) >= MOST_TROUBLES:
        notes.append(f"A job ends once {MOST_TROUBLES} of its rows have gone wrong.")
    if ledger.query:
        result |= await _save_outcomes(work, outcomes, notes)
    work.page.traffic.ledger.take(dom, [])  # The rows' outcomes have told of their writes.
    dom.take_messages()
    result |= page_address(dom)
    is_whole = counts["done"] + counts["left_out"] == ledger.total
    if is_whole and work.steps[-1].do in ("click", "press"):
        notes.append("No text was expected, so `done` says only that the steps ran. See the outline for what they did.")
    if not (is_whole and ledger.query):
        with suppress(ActionError):
            lines = await read_lines(work.page.look(), AbortSignal())
            result |= write_lines(work.page, lines, range(len(lines)), limit=_LONGEST_OUTLINE).as_result("outline")
    work.call.shortfall = None if is_whole else "failed" if troubles or not work.call.is_stopped else "stopped"
    return result | ({"notes": notes} if notes else {})


async def _save_outcomes(work: Work, outcomes: list[Any], notes: list[str]) -> dict[str, Any]:
    """The rows as a table, each with its number and its outcome. The job's own columns of those names give way."""
    await platform.load_part("tables")
    from pagehand.tables import Table

    added = ["row", "outcome", "message"]
    kept = [place for place, name in enumerate(work.rows.columns) if name.lower() not in added]
    rows = [
        [position + 1, outcome, words or None, *(cells[place] for place in kept)]
        for position, (cells, (outcome, words)) in enumerate(zip(work.rows.cells, outcomes, strict=True))
    ]
    table = Table([*added, *(work.rows.columns[place] for place in kept)], rows, name="job_rows")
    try:
        return {"table": (await work.call.tables.save(None, table))["table"]}
    except ActionError as error:
        notes.append(f"The table of outcomes could not be stored: {error} {work.ledger.account()}")
        return {}
