"""The checks that refuse a step outright, with the cause in words for the model."""

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.page.dom import Dom
from pagehand.page.facts import Control, Element, Value
from pagehand.page.waiting import until

#: How long a dialog or a list that is fading out may go on covering a control.
_UNCOVERING_SECONDS = 0.5
_OBSTACLES = {
    "not shown": "is no longer shown",
    "hidden": "is hidden, or does not take the pointer",
    "dialog": "is covered by a dialog{}, which has to be answered or closed first",
    "element": "is covered by another element{}",
}


def quoted(value: Value, limit: int = 120) -> str:
    """A page's text, or a value, inside one of our sentences, where it must not pass for our own words."""

    def cut(text: str) -> str:
        return text if len(text) <= limit else f"{text[:limit]}…"

    return jsondata.encode(cut(value)) if isinstance(value, str) else cut(jsondata.encode(value))


def refusal(control: Control, cause: str, reason: str) -> ActionError:
    kind = "element" if control.role == "generic" else control.role
    called = f"The {kind} {quoted(control.name)}" if control.name and not control.is_secret else f"That {kind}"
    return ActionError(f"{called} {cause}", reason=reason)


def check_in_reach(control: Control) -> None:
    """Raise an ActionError if the control is one that no step may ever touch."""
    if not control.is_in_scope:
        raise ActionError("That element is out of your reach on this page", reason="off")
    if control.is_secret:
        raise refusal(control, "is private, so you cannot use it. Ask the user to do this part themselves", "private")


def check_enabled(control: Control) -> None:
    """Raise an ActionError if the page has turned the control off."""
    if control.is_disabled:
        raise refusal(control, "is disabled", "disabled")
    if control.is_inert:
        raise refusal(control, "is inert: the page has turned off the part that it is in", "inert")


def check_uncovered(dom: Dom, element: Element) -> None:
    """Raise an ActionError if a user's pointer could not get to the control. It is scrolled clear if that helps."""
    if obstacle := dom.obstacle(element):
        name = obstacle.name and f" ({quoted(obstacle.name, 60)})"
        raise refusal(dom.describe(element), _OBSTACLES[obstacle.kind].format(name), "covered")


async def wait_until_uncovered(dom: Dom, element: Element, signal: AbortSignal) -> None:
    """`check_uncovered`, with a moment's patience."""
    if not await until(lambda: not dom.obstacle(element), _UNCOVERING_SECONDS, signal):
        check_uncovered(dom, element)
