"""Numbers, sizes, durations and dates, as the browser writes them in the page's language."""

from functools import cache
from typing import Any

import js
from pyodide.ffi import JsException

from pagehand.browser._ffi.values import to_js
from pagehand.messages import current_language


def _format(kind: str, **options: object) -> Any:
    language = current_language()
    # On a page whose language we do not speak, the user's browser knows best what they can read.
    is_spoken = language.tag.lower().partition("-")[0] == language.written_in.partition("-")[0]
    return _format_in(language.tag if is_spoken else None, kind, **options)


@cache
def _format_in(tag: str | None, kind: str, **options: object) -> Any:
    try:
        return getattr(js.Intl, kind).new(tag, to_js(options)).format
    except JsException:  # The tag is malformed after its first part.
        return getattr(js.Intl, kind).new(tag and tag.partition("-")[0], to_js(options)).format


def _amount(value: float, unit: str) -> str:
    return str(_format("NumberFormat", style="unit", unit=unit, maximumFractionDigits=1)(value))


def number(value: int) -> str:
    return str(_format("NumberFormat")(value))


def file_size(size: int) -> str:
    return _amount(size / 1e6, "megabyte") if size >= 1e6 else _amount(max(1, round(size / 1e3)), "kilobyte")


def duration(ms: float) -> str:
    return _amount(round(ms), "millisecond") if ms < 1000 else _amount(ms / 1000, "second")


def date_and_time(iso: str) -> str:
    """Empty for text that is no date."""
    moment = js.Date.parse(iso)
    return str(_format("DateTimeFormat", dateStyle="medium", timeStyle="short")(moment)) if js.isFinite(moment) else ""
