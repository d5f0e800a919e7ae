"""Native lists: one choice, many, and the pair of lists whose options are moved from "available" to "chosen"."""

import re
from collections.abc import Callable

from pagehand.page.facts import Element, Value
from pagehand.page.fields.facts import Option, Transfer
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.options import find_option, require_option
from pagehand.page.fields.values import NotTaken, Refusal, as_labels, as_text

#: A list that depends on another field is often still being fetched when its turn comes.
_LOADING_SECONDS = 2
_MOVES_ALL = re.compile(r"\b(alle?|tout|tous|tod[oa]s|tudo)\b|すべて|全[て部]|الكل|>>|<<|[»«≫≪]", re.IGNORECASE)


async def set_select(field: Field, value: Value) -> None:
    """Make these labels the whole selection."""
    labels = as_labels(value if field.facts.is_multiple else as_text(value))

    def choose(options: list[Option]) -> list[Option]:
        if labels or field.facts.is_multiple:
            return [require_option(label, options) for label in labels]
        if blank := [option for option in options if option.is_blank][:1]:
            return blank
        raise Refusal("This list has no empty option, so it cannot be cleared.")

    if pair := field.facts.transfer:
        await _transfer(field, pair, choose)
        return
    await field.until(lambda: all(find_option(label, field.options) for label in labels), _LOADING_SECONDS)
    await _select(field, choose(field.options))


def capture_select(field: Field) -> list[tuple[str, str]]:
    """Labels may repeat, so the code of each chosen option is kept too."""
    if pair := field.facts.transfer:
        return _identities(field.dom.options(pair.chosen))
    return _identities([option for option in field.options if option.is_chosen])


async def restore_select(field: Field, captured: Captured) -> None:
    """Choose the options that were chosen, a disabled placeholder included."""

    def choose(options: list[Option]) -> list[Option]:
        by_identity = {(option.code, option.label): option for option in reversed(options)}
        if any(identity not in by_identity for identity in captured.detail):
            raise Refusal("The list no longer has the option that was chosen before.")
        return [by_identity[identity] for identity in captured.detail]

    if pair := field.facts.transfer:
        await _transfer(field, pair, choose)
        return
    await field.until(lambda: set(captured.detail) <= set(_identities(field.options)), _LOADING_SECONDS)
    await _select(field, choose(field.options))


def _identities(options: list[Option]) -> list[tuple[str, str]]:
    return sorted((option.code, option.label) for option in options)


async def _select(field: Field, wanted: list[Option]) -> None:
    def is_set() -> bool:
        return capture_select(field) == _identities(wanted)

    if is_set():
        return
    field.send("focus")
    field.dom.choose(field.element, [option.element for option in wanted])
    await field.pause(0)
    field.send("blur")
    if not await field.holds(is_set):
        raise NotTaken([option.label for option in wanted], field.value)


async def _transfer(field: Field, pair: Transfer, choose: Callable[[list[Option]], list[Option]]) -> None:
    if pair.filters:
        # A filter hides options, chosen ones too, so only now can the whole selection be seen.
        for entry in pair.filters:
            field.dom.send(entry, "replace", "")
        await field.pause()
        field.before.value, field.before.detail = field.value, capture_select(field)
    wanted = choose(field.dom.options(pair.available) + field.dom.options(pair.chosen))
    identities = _identities(wanted)
    buttons = [button.element for button in pair.buttons if not _MOVES_ALL.search(button.name)]
    await _move(field, pair.chosen, lambda option: (option.code, option.label) not in identities, buttons[1:2])
    await _move(field, pair.available, lambda option: (option.code, option.label) in identities, buttons[:1])
    if not await field.holds(lambda: capture_select(field) == identities):
        raise NotTaken([option.label for option in wanted], field.value)


async def _move(field: Field, box: Element, must_go: Callable[[Option], bool], buttons: list[Element]) -> None:
    """Send options to the other list by the button between the two or, failing that, by double clicks."""

    def leaving() -> list[Element]:
        return [option.element for option in field.dom.options(box) if must_go(option)]

    if buttons and leaving():
        field.dom.choose(box, leaving())
        await field.pause(0)
        field.press(buttons[0])
        await field.until(lambda: not leaving())
    for _ in leaving():
        for option in leaving()[:1]:
            field.dom.choose(box, [option])
            await field.do("double_press", on=option)
