"""What each release left behind, as `record.py` wrote it down. The latest release comes last."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

RECORDED = Path(__file__).with_name("recorded")
RELEASES = ("61662ad", "8b52fbf")
LATEST = RELEASES[-1]


def recorded(release, name):
    text = (RECORDED / release / name).read_text("utf-8")
    return json.loads(text) if name.endswith(".json") else text


def sqlite_file(release, name, folder):
    """A database in `folder` that holds the recorded one."""
    with closing(sqlite3.connect(path := folder / f"{name}.db")) as connection:
        connection.executescript(recorded(release, f"{name}.sql"))
    return path
