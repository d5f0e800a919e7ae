"""Picks the recipe for a field, and sees to it that a failure leaves the field as it was."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pagehand._shared.abort import AbortController, AbortSignal
from pagehand.browser.page.fields import combobox, editor, entry, segments, selects, slider, toggles
from pagehand.browser.page.fields.field import Captured, Facts, Field, ask
from pagehand.browser.page.fields.values import Refusal, Value, quoted
from pagehand.browser.page.script import dom


@dataclass(frozen=True)
class Recipe:
    """How one kind of field is set. Each step raises `Refusal` unless it has seen the field hold the value."""

    set: Callable[[Field, Value], Awaitable[None]]
    #: Without this, a field is restored by setting it to the value that it showed.
    restore: Callable[[Field, Captured], Awaitable[None]] | None = None
    #: Gives the `detail` that `restore` needs.
    capture: Callable[[Field], object] = lambda field: None


_CHARACTERS = Recipe(entry.set_characters)
_COMBOBOX = Recipe(combobox.set_choice, combobox.restore_choice)
_DATE_BUTTON = Recipe(entry.set_date_button, entry.restore_date_button)
_EDITOR = Recipe(editor.set_text, editor.restore_content, editor.capture_content)
_ENTRY = Recipe(entry.set_entry, entry.restore_entry)
_RADIOS = Recipe(toggles.set_radio, toggles.restore_radio, toggles.capture_radio)
_SEGMENTS = Recipe(segments.set_segments, segments.restore_segments, segments.capture_segments)
_SELECT = Recipe(selects.set_select, selects.restore_select, selects.capture_select)
_SLIDER = Recipe(slider.set_slider)
_SPIN_BUTTON = Recipe(segments.set_spin_button)
_TOGGLE = Recipe(toggles.set_toggle)
_TOGGLES = Recipe(toggles.set_toggles)


def read_field(element: Any) -> Value:
    """The value that a person sees in the field, or None if the element is no field."""
    value: Value = ask("fieldValue", dom.controlWithin(element))
    return value


def capture_field(element: Any) -> Captured:
    """The field's present state, for `restore_field`."""
    field = Field(dom.controlWithin(element), AbortController().signal)
    recipe = _recipe_for(field.facts)
    return Captured(field.value, recipe.capture(field) if recipe else None)


async def set_field(element: Any, value: Value, signal: AbortSignal, captured: Captured | None = None) -> Value:
    """Set the field, and give the value that it then shows. Raises `ActionError` if it did not take the value.

    `captured` is what `capture_field` gave just before. What only an open list reveals is added to it.
    """
    field = Field(dom.controlWithin(element), signal)
    recipe = _require_recipe(field)
    field.before = captured or capture_field(element)
    try:
        await recipe.set(field, value)
    except Refusal as refusal:
        with suppress(Refusal):
            await _restore(field, recipe, field.before)
        if field.value == field.before.value:
            raise
        damage = f"It could not be put back to {quoted(field.before.value)}, and now shows {quoted(field.value)}."
        raise Refusal(f"{refusal} {damage}") from None
    return field.value


async def restore_field(element: Any, captured: Captured, signal: AbortSignal) -> None:
    """Put the field back as it was. Raises `ActionError` if the widget gives a person no way to do that."""
    field = Field(dom.controlWithin(element), signal)
    await _restore(field, _require_recipe(field), captured)


def validation_message(element: Any) -> str | None:
    """What the page, or else the browser, says is wrong with the field."""
    return dom.complaintAbout(dom.controlWithin(element)) or None


async def _restore(field: Field, recipe: Recipe, captured: Captured) -> None:
    if field.value == captured.value and captured.detail is None:
        return
    await (recipe.restore(field, captured) if recipe.restore else recipe.set(field, captured.value))


def _require_recipe(field: Field) -> Recipe:
    facts = field.facts
    # The input of a list or of a calendar is often read-only, only to say that one cannot type in it.
    if facts.is_readonly and facts.tag != "input":
        raise Refusal("The field is read-only.")
    if (recipe := _recipe_for(facts)) is None:
        raise Refusal("This is no field whose value can be read, so it cannot be filled. Try click or press_key on it.")
    return recipe


def _recipe_for(facts: Facts) -> Recipe | None:
    if facts.members == "radios":
        return _RADIOS
    if facts.is_toggle:
        return _TOGGLE
    if facts.tag == "select":
        return _SELECT
    if facts.role == "slider":
        return _SLIDER
    if facts.members == "segments":
        return _SEGMENTS
    # An input that opens a dialog is a date or time picker, even where it calls itself a combobox.
    if facts.is_entry and (not facts.offers_list or facts.opens == "dialog"):
        return _ENTRY
    if facts.role == "spinbutton":
        return _SPIN_BUTTON
    if facts.is_editor:
        return _EDITOR
    if facts.offers_list or facts.role == "listbox":
        return _COMBOBOX
    if facts.opens == "dialog":
        return _DATE_BUTTON
    return {"toggles": _TOGGLES, "characters": _CHARACTERS}.get(facts.members or "")
