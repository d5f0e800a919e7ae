"""Finds the controls that a call of a page action names, so that the user can be shown them."""

from contextlib import suppress
from typing import Any

from pagehand.actions import ActionError
from pagehand.page.steps import Page

#: More would not fit on one screen.
_MOST = 12


def elements_named(page: Page, args: object) -> list[Any]:
    """What a user sees of each. The arguments may be unchecked, and a ref that names nothing is left out."""
    if not isinstance(args, dict):
        return []
    fields = args.get("fields") if isinstance(args.get("fields"), list) else ()
    refs = [args.get("ref"), args.get("to"), *(each.get("ref") for each in fields or () if isinstance(each, dict))]
    faces = []
    for ref in [ref for ref in refs if isinstance(ref, str)][:_MOST]:
        with suppress(ActionError):
            dom = page.look()
            faces.append(dom.node(dom.inspect(page.refs.element_of(dom, ref)).face))
    return faces
