"""Sliders, and anything else whose number is moved by the arrow keys."""

from math import isclose

from pagehand.page.facts import Element, Value
from pagehand.page.fields.field import Field
from pagehand.page.fields.numbers import as_number
from pagehand.page.fields.options import UnknownOption
from pagehand.page.fields.values import NotTaken, Refusal, as_text, plain

_MOST_KEY_PRESSES = 600
#: Past this many steps, a press on the track gets near first.
_FAR_STEPS = 40
_MOST_NAMED_STOPS = 30


async def set_slider(field: Field, value: Value) -> None:
    """Move a slider to a number, or to the stop that it calls by this name."""
    wanted = as_number(value)
    if wanted is None and not field.state.spoken:
        raise Refusal("A slider takes a number.")
    field.send("focus")
    try:
        if wanted is None:
            await _move_to_named_stop(field, as_text(value))
        else:
            await _move_to_number(field, wanted)
    finally:
        field.send("blur")


async def step_to(field: Field, element: Element, wanted: float, *, has_track: bool = False) -> None:
    """Press arrow keys until the number is reached, is passed, or stops moving. The caller checks where it ended."""
    keys = ("ArrowUp", "ArrowDown")
    sideways = ("ArrowRight", "ArrowLeft") if has_track else None
    may_jump, turns = has_track, 0
    for _ in range(_MOST_KEY_PRESSES):
        state = field.dom.inspect(element)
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
                field.dom.press_track(element, (wanted - least) / (most - least))
                await field.pause()
                may_jump = False


async def _move_to_number(field: Field, wanted: float) -> None:
    state = field.state
    least, most = state.least or 0, 100 if state.most is None else state.most
    if not least <= wanted <= most:
        raise Refusal(f"The slider goes from {as_text(least)} to {as_text(most)}.")
    await _slide(field, wanted)
    if not await field.holds(lambda: _are_equal(as_number(field.value), wanted)):
        raise NotTaken(wanted, field.value, "That may be the nearest step.")


async def _move_to_named_stop(field: Field, name: str) -> None:
    """Only the present stop's name can be read, so each is visited from the lowest."""
    names: list[str] = []
    await _slide(field, field.state.least or 0)
    for _ in range(_MOST_NAMED_STOPS):
        await field.pause(0)
        state = field.state
        if plain(state.spoken) == plain(name):
            return
        if state.spoken in names:
            break
        names.append(state.spoken)
        if field.facts.tag == "input":
            await _slide(field, (state.now or 0) + (state.step or 1))
        else:
            await _press(field, field.element, "ArrowRight")
    raise UnknownOption(name, names)


async def _slide(field: Field, number: float) -> None:
    if field.facts.tag == "input":
        field.send("replace", as_text(number))
        field.send("change")
    else:
        await step_to(field, field.element, number, has_track=True)


async def _press(field: Field, element: Element, key: str) -> float | None:
    before = field.dom.inspect(element).now
    field.dom.send(element, "key", key)
    await field.until(lambda: field.dom.inspect(element).now != before, 0.3)
    return field.dom.inspect(element).now


def _are_equal(number: float | None, wanted: float) -> bool:
    return number is not None and isclose(number, wanted, rel_tol=1e-12, abs_tol=1e-9)
