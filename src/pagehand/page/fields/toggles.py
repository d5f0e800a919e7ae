"""Checkboxes, switches, toggle buttons and radio buttons, alone and in groups."""

from pagehand.page.facts import Element, Value
from pagehand.page.fields.facts import Option
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.options import find_option, require_option
from pagehand.page.fields.values import NotTaken, Refusal, as_labels, as_text, as_yes_or_no

#: A switch may wait for its server before it moves.
_ANSWER_SECONDS = 2


async def set_toggle(field: Field, value: Value) -> None:
    """Turn one checkbox, switch or toggle button on or off."""
    wanted = as_yes_or_no(value)

    def is_set() -> bool:
        return field.value == wanted and not field.state.is_half_checked

    # A half-checked box may pass through the other state first.
    for _ in range(2):
        if is_set():
            return
        was_mixed = field.state.is_half_checked
        field.send("press")
        if await field.holds(is_set, _ANSWER_SECONDS) or not was_mixed:
            break
    if not is_set():
        raise NotTaken(wanted, field.value)


async def set_toggles(field: Field, value: Value) -> None:
    """Check exactly the boxes of a group that have these labels."""
    members = field.options
    wanted = {require_option(label, members).element for label in as_labels(value)}
    # Unchecking comes first, for a group that allows only so many.
    for box in sorted((member.element for member in members), key=wanted.__contains__):
        if (box in chosen_in(field)) != (box in wanted):
            field.press(box)
            await field.until(lambda box=box: (box in chosen_in(field)) == (box in wanted))  # type: ignore[misc]
    if not await field.holds(lambda: chosen_in(field) == wanted):
        raise NotTaken(value, field.value)


async def set_radio(field: Field, value: Value) -> None:
    """Choose a radio button by its label or, when the field is that button itself, by `true`."""
    members = field.options
    own = next((member for member in members if member.element == field.element), None)
    text = as_text(value)
    if own and (value is True or (text == "true" and not find_option(text, members))):
        await _choose(field, own)
    elif own and value is False:
        if own.is_chosen:
            raise Refusal("A radio button is turned off by choosing another. Give the label of that one.")
    elif text:
        await _choose(field, require_option(label_for(value, members), members))
    else:
        await _choose_none(field)


async def restore_radio(field: Field, captured: Captured) -> None:
    """Choose the button that was chosen, or the one with its label if the group has been drawn anew."""
    same = next((member for member in field.options if member.element in captured.detail), None)
    await (_choose(field, same) if same else set_radio(field, captured.value))


def label_for(value: Value, members: list[Option]) -> str:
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
    field.press(button.element)
    if not await field.holds(lambda: button.element in chosen_in(field), _ANSWER_SECONDS):
        raise NotTaken(button.label, field.value)


async def _choose_none(field: Field) -> None:
    for button in chosen_in(field):
        state = field.dom.inspect(button)
        # Nothing tells a framework that a radio button was unchecked, so it would keep the choice while showing none.
        field.dom.send(button, "uncheck" if state.tag == "input" and not state.is_script_controlled else "press")
    if not await field.holds(lambda: not chosen_in(field)):
        raise Refusal("These radio buttons cannot be cleared once one is chosen.")


def chosen_in(field: Field) -> set[Element]:
    """Labels may repeat or be missing, so the chosen buttons are known by their elements."""
    return {member.element for member in field.options if member.is_chosen}
