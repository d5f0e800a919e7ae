"""Checkboxes, switches, toggle buttons and radio buttons, alone and in groups."""

from pagehand.browser.page.fields.field import Captured, Field, press
from pagehand.browser.page.fields.options import Option, find_option, require_option
from pagehand.browser.page.fields.values import NotTaken, Refusal, Value, as_labels, as_text, as_yes_or_no
from pagehand.browser.page.script import dom

#: A switch may wait for its server before it moves.
_ANSWER_SECONDS = 2


async def set_toggle(field: Field, value: Value) -> None:
    """Turn one checkbox, switch or toggle button on or off."""
    wanted = as_yes_or_no(value)

    def is_set() -> bool:
        return field.value == wanted and not dom.matches(field.element, ":indeterminate, [aria-checked=mixed]")

    # A half-checked box may pass through the other state first.
    for _ in range(2):
        if is_set():
            return
        was_mixed = dom.matches(field.element, ":indeterminate, [aria-checked=mixed]")
        dom.pressPart(field.element)
        if await field.holds(is_set, _ANSWER_SECONDS) or not was_mixed:
            break
    if not is_set():
        raise NotTaken(wanted, field.value)


async def set_toggles(field: Field, value: Value) -> None:
    """Check exactly the boxes of a group that have these labels."""
    members = field.members()
    wanted = {require_option(label, members).number for label in as_labels(value)}
    # Unchecking comes first, for a group that allows only so many.
    for number in sorted((member.number for member in members), key=wanted.__contains__):
        if (number in _chosen(field)) != (number in wanted):
            press(number)
            await field.until(lambda number=number: (number in _chosen(field)) == (number in wanted))  # type: ignore[misc]
    if not await field.holds(lambda: _chosen(field) == wanted):
        raise NotTaken(value, field.value)


async def set_radio(field: Field, value: Value) -> None:
    """Choose a radio button by its label or, when the field is that button itself, by `true`."""
    members = field.members()
    own = next((member for member in members if member.number == dom.numberOf(field.element)), None)
    text = as_text(value)
    if own and (value is True or (text == "true" and not find_option(text, members))):
        await _choose(field, own)
    elif own and value is False:
        if own.is_chosen:
            raise Refusal("A radio button is turned off by choosing another. Give the label of that one.")
    elif text:
        await _choose(field, require_option(_label_for(value, members), members))
    else:
        await _choose_none(field)


def capture_radio(field: Field) -> set[int]:
    """Labels may repeat or be missing, so the chosen button itself is kept."""
    return _chosen(field)


async def restore_radio(field: Field, captured: Captured) -> None:
    """Choose the button that was chosen, or the one with its label if the group has been drawn anew."""
    same = next((member for member in field.members() if member.number in captured.detail), None)
    await (_choose(field, same) if same else set_radio(field, captured.value))


def _label_for(value: Value, members: list[Option]) -> str:
    """True and false mean Yes and No, and a number means the button that begins with it, such as "4 Stars"."""
    text = as_text(value)
    if find_option(text, members):
        return text
    if isinstance(value, bool):
        return "Yes" if value else "No"
    beginning = [member.label for member in members if member.label.startswith(f"{text} ")]
    return beginning[0] if text.isdigit() and len(beginning) == 1 else text


async def _choose(field: Field, button: Option) -> None:
    if button.is_chosen:
        return
    press(button.number)
    if not await field.holds(lambda: button.number in _chosen(field), _ANSWER_SECONDS):
        raise NotTaken(button.label, field.value)


async def _choose_none(field: Field) -> None:
    for number in _chosen(field):
        button = dom.elementNumbered(number)
        # Nothing tells a framework that a radio button was unchecked, so it would keep the choice while showing none.
        if button.localName == "input" and not dom.isScriptControlled(button):
            dom.setNatively(button, "checked", False)
            dom.sendChange(button)
        else:
            press(number)
    if not await field.holds(lambda: not _chosen(field)):
        raise Refusal("These radio buttons cannot be cleared once one is chosen.")


def _chosen(field: Field) -> set[int]:
    return {member.number for member in field.members() if member.is_chosen}
