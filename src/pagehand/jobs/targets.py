"""Finds the one control that a step names. None or several is a failure: a job never guesses."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.jobs.steps import Step
from pagehand.page.dom import Dom
from pagehand.page.facts import Element, Named
from pagehand.page.helpers import bare_name
from pagehand.page.reading.reader import read_lines
from pagehand.page.refusals import quoted
from pagehand.page.steps import Page

#: A fill passes over these, so that a link or a column's heading called "Name" is not taken for the field.
_NEVER_FILLED = {"link", "tab", "menuitem", "columnheader", "rowheader", "row", "treeitem", "option"}


#: Controls that fit equally well, and whether they have the whole name and not just a part of it.
Found = tuple[list[Element], bool]


def by_ref(page: Page, step: Step) -> Found | None:
    """The control that the model pointed at, while it is on the page and is still what its ref stood for."""
    try:
        element = page.refs.element_of(page.dom, step.target["ref"])
    except (KeyError, ActionError):
        return None
    [now] = page.dom.identify([element])
    is_same = now and now.name == step.target["name"] and now.row == step.target.get("row", now.row)
    return ([element], True) if is_same and page.dom.inspect(element).is_rendered else None


def best(dom: Dom, controls: Sequence[Named], step: Step) -> Found:
    """Those of the controls that fit the step's target best."""
    wanted, role, row = bare_name(step.target["name"]), step.target.get("role"), step.target.get("row")
    found = [each for each in controls if role in (None, each.role) and holds(bare_name(each.name), wanted)]
    found = [each for each in found if each.is_in_dialog] or found
    if step.do == "fill" and not role:
        found = [each for each in found if each.takes_files or each.role not in _NEVER_FILLED]
        found = [each for each in found if each.takes_files or each.role != "button"] or found
    if row is not None:
        found = _in_row(dom, found, bare_name(row))
    whole = [each for each in found if bare_name(each.name) == wanted]
    return [each.element for each in whole or found], bool(whole)


async def clickable_texts(dom: Dom, signal: AbortSignal) -> list[Named]:
    """What the outline calls `generic`: text that is a control only by its cursor or its handler."""
    lines = await read_lines(dom, signal)
    elements = [line.element for line in lines if line.element and line.is_target and line.head.startswith("generic")]
    named = zip(elements, dom.identify(elements), strict=True)
    return [Named(element, "generic", identity.name, False) for element, identity in named if identity]


def not_one(dom: Dom, step: Step, count: int) -> str:
    """Why a step has no control, in words from which the model can mend it."""
    name, row = quoted(step.target["name"]), step.target.get("row")
    where = "" if row is None else f" in a row with {quoted(row)}"
    if count:
        return f"{count} controls are called {name}{where}. Give a role, or a row, that only one has"
    names = {each.name for each in dom.controls()}
    near = get_close_matches(step.target["name"], names, cutoff=0.5) if row is None else []
    return f"No control is called {name}{where}" + (f". The nearest are {quoted([*near])}" if near else "")


def _in_row(dom: Dom, controls: Sequence[Named], wanted: str) -> list[Named]:
    """A row with a cell that is the text beats one that only holds it, as "Desk" does "Desk lamp"."""
    identities = dom.identify([each.element for each in controls])
    rows = [(each, bare_name(now.row)) for each, now in zip(controls, identities, strict=True) if now]
    tests: list[Callable[[str], bool]] = [
        lambda row: wanted in (row, *row.split(" | ")),
        lambda row: holds(row, wanted),
    ]
    return next(filter(None, ([each for each, row in rows if wanted and test(row)] for test in tests)), [])


def holds(text: str, words: str) -> bool:
    """Whether the words stand in the text by themselves, so that "Order 1" is not found in "Order 12".

    Scripts that put no spaces between words have no such edges.
    """
    edge = r"[^\W\u0e00-\u0eff\u3000-\u9fff]"
    if words not in text:
        return False
    return text == words or bool(words and re.search(rf"(?<!{edge}){re.escape(words)}(?!{edge})", text))
