"""Finds the thing that a job's step drags, and the place that it goes to. Neither need be a control."""

from typing import Any

from pagehand.actions import ActionError
from pagehand.jobs import targets
from pagehand.jobs.steps import Step
from pagehand.page.facts import Element
from pagehand.page.helpers import bare_name
from pagehand.page.refusals import quoted
from pagehand.page.steps import Page


def ends_of(page: Page, step: Step) -> tuple[Element, Element]:
    """Raises an ActionError unless each of the two names fits one thing."""
    return _one(page, step, step.target, is_item=True), _one(page, step, step.value["to"], is_item=False)


def _one(page: Page, step: Step, target: dict[str, Any], *, is_item: bool) -> Element:
    dom, step = page.look(), step._replace(target=target)
    if pointed_at := targets.by_ref(page, step):
        return pointed_at[0][0]
    wanted = bare_name(target["name"])
    if "row" in target or target.get("role", "generic") not in ("generic", "listitem", "row", "heading"):
        found = targets.best(dom, dom.controls(), step)[0]
    else:
        places = [(bare_name(text), element) for text, element in dom.places_of(target["name"])]
        places = [(text, element) for text, element in places if targets.holds(text, wanted)]
        # The page may also say the name in a message about the last move.
        if is_item or step.value["where"] in ("before", "after"):
            places = [(text, element) for text, element in places if dom.movable(element).is_marked] or places
        whole = [element for text, element in places if text == wanted]
        found = whole or [element for _, element in places] or targets.best(dom, dom.controls(), step)[0]
    if len(found) != 1:
        cause = f"{len(found)} things are" if found else "Nothing is"
        raise ActionError(f"{cause} called {quoted(target['name'])}")
    return found[0]
