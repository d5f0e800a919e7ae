"""Runs in Pyodide at build time, last: forgets the files, which a snapshot does not hold."""


def thaw() -> None:
    """The loader calls this after each restore, since a snapshot freezes what must differ between visits."""
    import logging
    import random
    import time

    random.seed()
    logging._startTime = time.time_ns()  # type: ignore[attr-defined]
    year = time.gmtime().tm_year
    seasons = [time.localtime(time.mktime((year, month, 1, 12, 0, 0, 0, 0, -1))) for month in (1, 7)]
    winter, summer = sorted(seasons, key=lambda season: season.tm_gmtoff)
    time.timezone, time.altzone = -winter.tm_gmtoff, -summer.tm_gmtoff
    time.daylight, time.tzname = int(time.timezone != time.altzone), (winter.tm_zone, summer.tm_zone)
    del globals()["thaw"]


def seal() -> None:
    import gc
    import linecache
    import sys
    import zipimport

    linecache.clearcache()
    sys.path_importer_cache.clear()
    zipimport._zip_directory_cache.clear()  # type: ignore[attr-defined]
    sys.path.remove("")  # Pyodide adds it again at every start.
    gc.collect()
    # These objects live as long as the page, so no later collection need pause to look at them.
    gc.freeze()


seal()
del seal
