"""A date or a time for a field that shows it as text, in a layout that the page chose and seldom states."""

from pagehand.page.fields import calendar
from pagehand.page.fields.dates import Layout, Moment, agree, fit, readings_of, spelt_layout, write_iso
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.keyboard import enter
from pagehand.page.fields.values import NotTaken, Refusal, as_text
from pagehand.page.refusals import quoted

_USUAL_TIMES = ("09:00", "09:00:00", "09:00 AM", "9:00 AM")


async def set_date(field: Field, moment: Moment, iso: str) -> bool:
    """Gives False, with nothing changed, if the field shows no sign of being for dates. It then takes `iso` as text.

    A layout that is certain is typed. Otherwise the day is picked from the field's calendar, and the widget itself
    writes it, since "03/04/2025" typed in the wrong order would read back as a success.
    """
    shown, facts = as_text(field.value), field.facts
    readings = _readings(field, shown)
    spelt = spelt_layout(facts.placeholder) or spelt_layout(facts.hints)
    if shown and not readings and not spelt:
        return False
    layouts = [layout for layout, _ in readings or _readings(field, facts.placeholder)]
    if spelt and not any(layout.units[:3] == spelt.units[:3] for layout in layouts):
        layouts = [spelt]
    elif spelt:
        layouts = [layout for layout in layouts if layout.units[:3] == spelt.units[:3]]
    if len(layouts) == 1 and not facts.is_readonly and await _type(field, moment, layouts[0]):
        return True
    if ("day" in moment or facts.is_readonly) and await pick_date(field, moment):
        return True
    if facts.is_readonly:
        return False
    if len(layouts) > 1:
        layouts = [_layout_by_language(field, layouts, moment, iso)]
    elif layouts:
        raise NotTaken(iso, field.value)
    elif "year" not in moment:
        examples = _USUAL_TIMES[1:] if moment.get("second") else _USUAL_TIMES
        layouts = [_readings(field, example)[0][0] for example in examples]
    else:
        return False
    for layout in layouts:
        if await _type(field, moment, layout):
            return True
    raise NotTaken(iso, field.value)


async def pick_date(field: Field, moment: Moment) -> bool:
    """Pick the day from the field's calendar, and then set any time. Gives False if the field opens no such popup."""
    if ("year" in moment and "day" not in moment) or not await calendar.open_calendar(field):
        return False
    day: Moment = {unit: number for unit, number in moment.items() if unit in ("year", "month", "day")}

    def layouts_showing(wanted: Moment) -> list[Layout]:
        return [layout for layout, shown in _readings(field, as_text(field.value)) if agree(shown, wanted)]

    try:
        if day:
            await calendar.press_day(field, day)
        layouts = await field.until(lambda: layouts_showing(day))
        can_type = field.facts.is_entry and not field.facts.is_readonly
        if "hour" in moment and layouts and can_type:
            await _type(field, moment, layouts[0])
        elif "hour" in moment:
            await calendar.set_clock(field, moment)
    finally:
        await calendar.close_calendar(field)
    if not await field.holds(lambda: layouts_showing(moment)):
        raise NotTaken(write_iso(moment), field.value, "The page may not allow that date or time.")
    return True


async def restore_by_calendar(field: Field, captured: Captured) -> None:
    """Pick each date that the old text may mean, until the widget writes that text again."""
    for _, moment in _readings(field, as_text(captured.value)):
        if await pick_date(field, moment) and field.value == captured.value:
            return
    raise NotTaken(captured.value, field.value)


async def unpick_date(field: Field, captured: Captured) -> None:
    """Many calendars drop their date when its day is pressed again."""
    readings = _readings(field, as_text(field.value))
    if len(readings) == 1 and await calendar.open_calendar(field):
        await calendar.press_day(field, readings[0][1])
        await calendar.close_calendar(field)
    if not await field.holds(lambda: field.value == captured.value):
        raise Refusal("The field has no way to be emptied.")


def shows_date(field: Field, text: str) -> bool:
    """Whether the text is a date or a time, in any layout."""
    return bool(_readings(field, text))


def _readings(field: Field, text: str) -> list[tuple[Layout, Moment]]:
    return readings_of(text, field.facts.language.month_names)


async def _type(field: Field, moment: Moment, layout: Layout) -> bool:
    present = next((shown for _, shown in _readings(field, as_text(field.value))), None)
    wanted = fit(moment, layout.units, present)

    def is_right(text: str) -> bool:
        # The widget may rewrite the text in another layout. Where it could be in ours, it must be right in ours.
        readings = _readings(field, text)
        ours = [reading for reading in readings if reading[0].units[:3] == layout.units[:3]]
        return any(agree(shown, wanted) for _, shown in ours or readings)

    return await enter(field, layout.write(wanted), is_right, by_tab=True)


def _layout_by_language(field: Field, layouts: list[Layout], moment: Moment, iso: str) -> Layout:
    """English alone does not say whether the day or the month comes first."""
    language = field.facts.language
    is_settled = language.tag.lower() not in ("", "en")
    for layout in layouts:
        if moment.get("day") == moment.get("month") or (is_settled and layout.units[:3] == language.date_order):
            return layout
    choices = " or ".join(quoted(layout.write(moment)) for layout in layouts)
    raise Refusal(f"The page does not say whether the day or the month comes first. For {iso}, give {choices}.")
