"""Sliders, and anything else whose number is moved by the arrow keys."""

from math import isclose
from typing import Any

from pagehand.browser.page.fields.field import Field, range_of
from pagehand.browser.page.fields.numbers import as_number
from pagehand.browser.page.fields.options import UnknownOption
from pagehand.browser.page.fields.values import NotTaken, Refusal, Value, as_text, plain
from pagehand.browser.page.script import dom

_MOST_KEY_PRESSES = 600
#: Past this many steps, a press on the track gets near first.
_FAR_STEPS = 40
_MOST_NAMED_STOPS = 30


async def set_slider(field: Field, value: Value) -> None:
    """Move a slider to a number, or to the stop that it calls by this name."""
    element, state = field.element, range_of(field.element)
    wanted = as_number(value)
    if wanted is None and not state.spoken:
        raise Refusal("A slider takes a number.")
    dom.focusOn(element)
    try:
        if wanted is None:
            await _move_to_named_stop(field, as_text(value))
        else:
            await _move_to_number(field, wanted)
    finally:
        dom.blurFrom(element)


async def step_to(field: Field, element: Any, wanted: float, *, has_track: bool = False) -> None:
    """Press arrow keys until the number is reached, is passed, or stops moving. The caller checks where it ended."""
    keys = ("ArrowUp", "ArrowDown")
    sideways = ("ArrowRight", "ArrowLeft") if has_track else None
    may_jump, turns = has_track, 0
    for _ in range(_MOST_KEY_PRESSES):
        state = range_of(element)
        if state.now is not None and _are_equal(state.now, wanted):
            return
        goes_down = state.now is not None and state.now > wanted
        now = await _press(field, element, keys[goes_down])
        if now is None or now == state.now:
            if not sideways:
                return
            keys, sideways = sideways, None
        elif state.now is not None:
            step = now - state.now
            if (step < 0) != goes_down or (now > wanted) != goes_down:
                # The keys work the other way round, or the number lies between two steps.
                keys = keys if (step < 0) == goes_down else (keys[1], keys[0])
                if (turns := turns + 1) > 2:
                    return
            elif may_jump and abs((wanted - now) / step) > _FAR_STEPS:
                least, most = state.least or 0, 100 if state.most is None else state.most
                dom.pressTrack(element, (wanted - least) / (most - least))
                await field.pause()
                may_jump = False


async def _move_to_number(field: Field, wanted: float) -> None:
    element, state = field.element, range_of(field.element)
    least, most = state.least or 0, 100 if state.most is None else state.most
    if not least <= wanted <= most:
        raise Refusal(f"The slider goes from {as_text(least)} to {as_text(most)}.")
    if field.facts.tag == "input":
        _slide(field, wanted)
    else:
        await step_to(field, element, wanted, has_track=True)
    if not await field.holds(lambda: _are_equal(as_number(field.value), wanted)):
        raise NotTaken(wanted, field.value, "That may be the nearest step.")


async def _move_to_named_stop(field: Field, name: str) -> None:
    """Only the present stop's name can be read, so each is visited from the lowest."""
    element, names = field.element, []
    is_native = field.facts.tag == "input"
    if is_native:
        _slide(field, range_of(element).least or 0)
    else:
        await step_to(field, element, range_of(element).least or 0, has_track=True)
    for _ in range(_MOST_NAMED_STOPS):
        await field.pause(0)
        state = range_of(element)
        if plain(state.spoken) == plain(name):
            return
        if state.spoken in names:
            break
        names.append(state.spoken)
        if is_native:
            _slide(field, (state.now or 0) + (as_number(element.step) or 1))
        else:
            await _press(field, element, "ArrowRight")
    raise UnknownOption(name, names)


def _slide(field: Field, number: float) -> None:
    dom.replaceText(field.element, as_text(number))
    dom.sendChange(field.element)


async def _press(field: Field, element: Any, key: str) -> float | None:
    before = range_of(element).now
    dom.sendKey(element, key)
    await field.until(lambda: range_of(element).now != before, 0.3)
    return range_of(element).now


def _are_equal(number: float | None, wanted: float) -> bool:
    return number is not None and isclose(number, wanted, rel_tol=1e-12, abs_tol=1e-9)
