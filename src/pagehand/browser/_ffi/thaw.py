"""A snapshot freezes some things that must differ from one visit to the next. This sets them afresh."""

import logging
import random
import time


def thaw() -> None:
    """Reseed random numbers, and take the visitor's clock and time zone. The loader calls it after each restore."""
    random.seed()
    logging._startTime = time.time_ns()  # type: ignore[attr-defined]
    year = time.gmtime().tm_year
    seasons = [time.localtime(time.mktime((year, month, 1, 12, 0, 0, 0, 0, -1))) for month in (1, 7)]
    winter, summer = sorted(seasons, key=lambda season: season.tm_gmtoff)
    time.timezone, time.altzone = -winter.tm_gmtoff, -summer.tm_gmtoff
    time.daylight, time.tzname = int(time.timezone != time.altzone), (winter.tm_zone, summer.tm_zone)
