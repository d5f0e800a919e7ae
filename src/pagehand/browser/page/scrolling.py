"""Scrolling, which matters only where a list draws or loads its items as they come into view."""

from typing import Any

from pagehand._shared import jsondata
from pagehand.browser.page.outcome import watching
from pagehand.browser.page.script import dom
from pagehand.browser.page.steps import StepContext

DIRECTIONS = ("down", "up", "bottom", "top", "right", "left")


async def scroll(element: Any, to: str, ctx: StepContext) -> dict[str, Any]:
    """Scroll the list in or around an element, or else the page, and give what changed."""
    if element is not None:
        ctx.feedback.highlight(element)
    async with watching(ctx.signal, element) as result:
        travel = jsondata.decode(dom.scrollToward(element, to))
    if not travel["moved"]:
        result.setdefault("notes", []).append("It did not move, since there is nothing further that way.")
    return result
