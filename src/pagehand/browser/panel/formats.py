"""Numbers, sizes, durations and dates, as the browser writes them for its user."""

from functools import cache
from typing import Any

import js

from pagehand.browser._ffi.values import to_js


@cache
def _format(kind: str, **options: object) -> Any:
    return getattr(js.Intl, kind).new(None, to_js(options)).format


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
