"""Brings a step's card back after a reload, although a ref ends with its page.

While a card is open, the tab keeps a digest of what each ref stood for. The same address, reloaded, gives such a ref to
the one control that is clearly the same. The rule: a step that uses such a ref always asks, with a card of this page.
"""

import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from hashlib import blake2b
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import Draft
from pagehand.gate.definition import Arguments
from pagehand.page.dom import Dom
from pagehand.page.facts import Element
from pagehand.page.reading.reader import read_lines
from pagehand.page.refs import number_in
from pagehand.page.steps import Page
from pagehand.page.waiting import settled, until

logger = logging.getLogger("pagehand")

KEPT_VERSION = 1
#: The card's own refs are always kept, and of the others the latest.
_MOST_REFS = 1000
#: How long a page that has just been loaded gets to draw the card's controls again.
_DRAWING_SECONDS = 3
_NAME = "refs"


async def prepared(page: Page, args: Arguments, prepare: Callable[[Arguments], Awaitable[Draft]]) -> Draft:
    """The Draft of a page action. Its refs are no business of the user's, so it has no fields but those it lists."""
    refs, own = page.refs, set(_refs_in(args))
    if refs.left_by_last_page is None:
        refs.left_by_last_page = _read(page.dom)
    # If the site has cleared its storage, this page may have given the same numbers out again. Its own then count.
    if missing := {number for number in own & refs.left_by_last_page.keys() if not refs.look_up(str(number))}:
        await _bring_back(page, missing)
    draft = await prepare(args)
    draft = replace(draft, asks=draft.asks or not own.isdisjoint(refs.brought_back), fields=draft.fields or [])
    # The gate prepares a step again after its yes, and that need not be kept a second time.
    if draft.asks and refs.kept_for != (args, draft.basis):
        refs.kept_for = args, draft.basis
        _keep(page, own)
    return draft


def forget(page: Page) -> None:
    """A step is about to run, so a page that comes next is no reload of its card."""
    page.refs.kept_for = None
    page.dom.swap_kept("", _NAME)


def _refs_in(data: Any, key: str = "") -> Iterator[int]:
    if isinstance(data, dict | list):
        for name, value in data.items() if isinstance(data, dict) else ((key, item) for item in data):
            yield from _refs_in(value, name)
    elif key in ("ref", "to") and isinstance(data, str) and (number := number_in(data)):
        yield number


def _digest(*facts: object) -> str:
    return blake2b(jsondata.encode(facts).encode(errors="replace"), digest_size=8).hexdigest()


def _place_of(dom: Dom, element: Element) -> str:
    control = dom.describe(element)
    return _digest(control.dialog, control.form and control.form.title)


def _keep(page: Page, own: set[int]) -> None:
    dom, shown = page.dom, page.refs.shown(page.dom)
    twins = Counter(identity for _, identity in set(shown.values()))
    kept = dict(page.refs.left_by_last_page or {})
    for number in {*list(shown)[-_MOST_REFS:], *(own & shown.keys())}:
        element, identity = shown[number]
        if number in own:
            marks = {"marks": _digest(dom.marks(element).signs), "hasTwin": twins[identity] > 1}
            kept[number] = {"is": _digest(identity), "in": _place_of(dom, element), **marks}
        elif twins[identity] == 1:
            kept[number] = {"is": _digest(identity)}
    dom.swap_kept(jsondata.encode({"version": KEPT_VERSION, "at": _digest(dom.status().url), "refs": kept}), _NAME)


def _read(dom: Dom) -> dict[int, dict[str, Any]]:
    try:
        kept = jsondata.loads(text) if (text := dom.swap_kept("", _NAME)) else {}
        if kept.get("version") == KEPT_VERSION and kept["at"] == _digest(dom.status().url) and not dom.arrival():
            return {int(number): {"is": each["is"], **each} for number, each in kept["refs"].items()}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        logger.warning("What the last page had kept of its refs could not be read: %s", error)
    return {}


async def _bring_back(page: Page, numbers: set[int]) -> None:
    dom, left, signal = page.dom, page.refs.left_by_last_page or {}, AbortSignal()
    wanted = {number: left.pop(number) for number in numbers}

    await until(lambda: dom.status().is_loaded, _DRAWING_SECONDS, signal)
    deadline = time.monotonic() + _DRAWING_SECONDS
    while wanted and time.monotonic() < deadline:
        await settled(dom, signal)
        lines = await read_lines(dom, signal) if dom.find_root() else []
        elements = list(dict.fromkeys(line.element for line in lines if line.element))
        now = [(each, _digest(identity)) for each, identity in zip(elements, dom.identify(elements), strict=True)]
        for number, was in list(wanted.items()):
            found = [element for element, digest in now if digest == was["is"]]
            found = [element for element in found if "in" not in was or _place_of(dom, element) == was["in"]]
            if len(found) > 1 or was.get("hasTwin"):
                found = [element for element in found if _digest(dom.marks(element).signs) == was.get("marks")]
            if len(found) == 1:
                page.refs.bring_back(dom, number, found[0])
                del wanted[number]
