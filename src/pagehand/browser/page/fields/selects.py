"""Native lists: one choice, many, and the pair of lists whose options are moved from "available" to "chosen"."""

import re
from collections.abc import Callable
from typing import Any

from pagehand._shared import jsondata
from pagehand.browser.page.fields.field import Captured, Field, ask, press
from pagehand.browser.page.fields.options import Option, find_option, require_option
from pagehand.browser.page.fields.values import NotTaken, Refusal, Value, as_labels, as_text
from pagehand.browser.page.script import dom

#: A list that depends on another field is often still being fetched when its turn comes.
_LOADING_SECONDS = 2
_MOVES_ALL = re.compile(r"\ball\b|>>|<<|[»«≫≪]", re.IGNORECASE)


async def set_select(field: Field, value: Value) -> None:
    """Make these labels the whole selection."""
    labels = as_labels(value if field.element.multiple else as_text(value))

    def choose(options: list[Option]) -> list[Option]:
        if labels or field.element.multiple:
            return [require_option(label, options) for label in labels]
        if blank := [option for option in options if option.is_blank][:1]:
            return blank
        raise Refusal("This list has no empty option, so it cannot be cleared.")

    if pair := ask("transferFacts", field.element):
        await _transfer(field, pair, choose)
        return
    await field.until(lambda: all(find_option(label, options_of(field.element)) for label in labels), _LOADING_SECONDS)
    await _select(field, choose(options_of(field.element)))


def capture_select(field: Field) -> list[tuple[str, str]]:
    """Labels may repeat, so the code of each chosen option is kept too."""
    if pair := ask("transferFacts", field.element):
        return _identities(options_of(dom.elementNumbered(pair["boxes"][1])))
    return _identities([option for option in options_of(field.element) if option.is_chosen])


async def restore_select(field: Field, captured: Captured) -> None:
    """Choose the options that were chosen, a disabled placeholder included."""

    def choose(options: list[Option]) -> list[Option]:
        by_identity = {(option.code, option.label): option for option in reversed(options)}
        if any(identity not in by_identity for identity in captured.detail):
            raise Refusal("The list no longer has the option that was chosen before.")
        return [by_identity[identity] for identity in captured.detail]

    if pair := ask("transferFacts", field.element):
        await _transfer(field, pair, choose)
        return
    await field.until(lambda: set(captured.detail) <= set(_identities(options_of(field.element))), _LOADING_SECONDS)
    await _select(field, choose(options_of(field.element)))


def options_of(select: Any) -> list[Option]:
    """All the options of a native list."""
    return [Option(**option) for option in ask("nativeOptionFacts", select)]


def select_options(select: Any, options: list[Option]) -> None:
    """Select exactly these, and tell the page."""
    dom.selectOptions(select, jsondata.encode([option.number for option in options]))


def _identities(options: list[Option]) -> list[tuple[str, str]]:
    return sorted((option.code, option.label) for option in options)


async def _select(field: Field, wanted: list[Option]) -> None:
    def is_set() -> bool:
        return capture_select(field) == _identities(wanted)

    if is_set():
        return
    dom.focusOn(field.element)
    select_options(field.element, wanted)
    await field.pause(0)
    dom.blurFrom(field.element)
    if not await field.holds(is_set):
        raise NotTaken([option.label for option in wanted], field.value)


async def _transfer(field: Field, pair: dict[str, Any], choose: Callable[[list[Option]], list[Option]]) -> None:
    available, chosen = map(dom.elementNumbered, pair["boxes"])
    if pair["filters"]:
        # A filter hides options, chosen ones too, so only now can the whole selection be seen.
        for number in pair["filters"]:
            dom.replaceText(dom.elementNumbered(number), "")
        await field.pause()
        field.before.value, field.before.detail = field.value, capture_select(field)
    wanted = choose(options_of(available) + options_of(chosen))
    identities = _identities(wanted)
    buttons = [button["number"] for button in pair["buttons"] if not _MOVES_ALL.search(button["name"])]
    await _move(field, chosen, lambda option: (option.code, option.label) not in identities, buttons[1:2])
    await _move(field, available, lambda option: (option.code, option.label) in identities, buttons[:1])
    if not await field.holds(lambda: capture_select(field) == identities):
        raise NotTaken([option.label for option in wanted], field.value)


async def _move(field: Field, box: Any, must_go: Callable[[Option], bool], buttons: list[int]) -> None:
    """Send options to the other list by the button between the two or, failing that, by double clicks."""

    def leaving() -> list[Option]:
        return [option for option in options_of(box) if must_go(option)]

    if buttons and leaving():
        select_options(box, leaving())
        await field.pause(0)
        press(buttons[0])
        await field.until(lambda: not leaving())
    for _ in leaving():
        for option in leaving()[:1]:
            select_options(box, [option])
            press(option.number, "double")
            await field.pause(0)
