"""Picks the recipe for a field, and sees to it that a failure leaves the field as it was."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from pagehand.page.facts import Value
from pagehand.page.fields import combobox, editor, entry, segments, selects, slider, toggles
from pagehand.page.fields.facts import FieldFacts
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.replacing import replaced
from pagehand.page.fields.values import Refusal, as_text
from pagehand.page.refusals import quoted


@dataclass(frozen=True)
class Recipe:
    """How one kind of field is set. Each step raises `Refusal` unless it has seen the field hold the value."""

    set: Callable[[Field, Value], Awaitable[None]]
    #: Without this, a field is restored by setting it to the value that it showed.
    restore: Callable[[Field, Captured], Awaitable[None]] | None = None
    #: Gives the `detail` that `restore` needs.
    capture: Callable[[Field], object] = lambda field: None


async def set_field(field: Field, value: Value) -> None:
    """Raises `ActionError` if the field did not take the value. Afterwards `field.before` is all that Undo needs."""
    recipe = _recipe_for(field.facts)
    field.before.detail = recipe.capture(field)
    if field.replacing and not field.facts.is_rich:
        value = replaced(as_text(field.value), field.replacing, as_text(value))
    try:
        await recipe.set(field, value)
    except Refusal as refusal:
        with suppress(Refusal):
            await restore_field(field, field.before)
        if field.value == field.before.value:
            raise
        damage = f"It could not be put back to {quoted(field.before.value)}, and now shows {quoted(field.value)}."
        raise Refusal(f"{refusal} {damage}") from None


async def restore_field(field: Field, captured: Captured) -> None:
    """Put the field back as it was. Raises `ActionError` if the widget gives a person no way to do that."""
    recipe = _recipe_for(field.facts)
    if field.value == captured.value and captured.detail is None:
        return
    await (recipe.restore(field, captured) if recipe.restore else recipe.set(field, captured.value))


def _recipe_for(facts: FieldFacts) -> Recipe:
    # The input of a list or of a calendar is often read-only, only to say that one cannot type in it.
    if facts.is_readonly and facts.tag != "input":
        raise Refusal("The field is read-only.")
    if facts.is_code:
        return Recipe(editor.set_code)
    if facts.members == "radios":
        return Recipe(toggles.set_radio, toggles.restore_radio, toggles.chosen_in)
    if facts.is_toggle:
        return Recipe(toggles.set_toggle)
    if facts.tag == "select":
        return Recipe(selects.set_select, selects.restore_select, selects.capture_select)
    if facts.role == "slider":
        return Recipe(slider.set_slider)
    if facts.members == "segments":
        return Recipe(segments.set_segments, segments.restore_segments, segments.capture_segments)
    # An input that opens a dialog is a date or time picker, even where it calls itself a combobox.
    if facts.is_entry and (not facts.offers_list or facts.opens == "dialog"):
        return Recipe(entry.set_entry, entry.restore_entry)
    if facts.role == "spinbutton":
        return Recipe(segments.set_spin_button)
    if facts.is_rich:
        return Recipe(editor.set_markdown, editor.restore_content)
    if facts.is_editor:
        return Recipe(editor.set_plain_text)
    if facts.offers_list or facts.role == "listbox":
        return Recipe(combobox.set_choice, combobox.restore_choice)
    if facts.opens == "dialog":
        return Recipe(entry.set_date_button, entry.restore_date_button)
    if facts.members == "toggles":
        return Recipe(toggles.set_toggles)
    if facts.members == "characters":
        return Recipe(entry.set_characters)
    raise Refusal("This is no field whose value can be read, so it cannot be filled. Try click or press_key on it.")
