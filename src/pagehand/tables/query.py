"""The rule: a query reads the tables that it is given and nothing else, changes nothing, and ends.

Each query gets a new SQLite database in memory, which holds copies of the tables that it names.
"""

import re
import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from pagehand._shared.platform import platform
from pagehand.tables.packing import EXACT_DIGITS, pack, unpack
from pagehand.tables.table import MAX_BYTES, MAX_COLUMNS, Cell, Table, TableError, check_shape, too_large
from pagehand.tables.work import CELLS_AT_ONCE, Work, batches, pauser

MAX_SECONDS = 5
#: The longest text that a query can read or make, and the largest row that it can sort.
MAX_VALUE_BYTES = 200_000
#: Where there are no threads, which is in a page, SQLite has no disk either, and sorts within this much memory.
MAX_PAGE_MEMORY_BYTES = 256_000_000
_STEPS_BETWEEN_CHECKS = 2000

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_UNSAFE_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_QUOTED = re.compile(r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|"((?:[^"]|"")*)\"""", re.DOTALL)


def select(sql: str, tables: Mapping[str, bytes], all_names: Sequence[str]) -> Work[bytes]:
    """The packed result of the query over these packed tables. An error names `all_names` if a table is missing."""
    columns: dict[str, Sequence[str]] = {}
    with closing(sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)) as database:
        for name, data in tables.items():
            table = yield from unpack(data)
            columns[name] = table.columns
            yield from _load(database, name, table)
        _restrict(database)
        try:
            result = yield from _run(database, _with_strict_names(sql))
        except MemoryError:
            raise TableError("The query needs too much memory. Ask for less.") from None
        except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
            raise TableError(_explain(str(error), columns, all_names)) from None
    return (yield from pack(result))


def _load(database: sqlite3.Connection, name: str, table: Table) -> Work[None]:
    kinds: list[set[type]] = [set() for _ in table.columns]
    for rows in batches(table.rows, len(kinds)):
        for seen, cells in zip(kinds, zip(*rows, strict=True), strict=True):
            seen.update(map(type, cells))
        yield
    definitions = [f"{_quoted(column)} {_affinity(seen)}" for column, seen in zip(table.columns, kinds, strict=True)]
    database.execute(f"CREATE TABLE {_quoted(name)} ({', '.join(definitions)})")
    database.execute("BEGIN")
    for rows in batches(table.rows, len(kinds)):
        database.executemany(f"INSERT INTO {_quoted(name)} VALUES ({', '.join('?' * len(kinds))})", rows)
        yield
    database.execute("COMMIT")


def _affinity(kinds: set[type]) -> str:
    """A price of 12 among prices with cents must be a REAL too, or SQLite would divide it as a whole number."""
    kinds = kinds - {type(None)}
    if str in kinds:
        return "TEXT" if kinds == {str} else ""
    return "REAL" if float in kinds else "INTEGER"


def _restrict(database: sqlite3.Connection) -> None:
    if platform.has_threads:
        database.execute("PRAGMA temp_store = FILE")
    else:
        database.execute("PRAGMA temp_store = MEMORY")
        database.execute(f"PRAGMA hard_heap_limit = {MAX_PAGE_MEMORY_BYTES}")
    database.execute("PRAGMA query_only = ON")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 500)
    database.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 2 * MAX_COLUMNS)
    database.setlimit(sqlite3.SQLITE_LIMIT_EXPR_DEPTH, 250)
    for arguments in (1, 2):
        database.create_function("round", arguments, _round, deterministic=True)
    # SQLite's own two know only the letters of English.
    for name, change in (("lower", str.lower), ("upper", str.upper)):
        database.create_function(name, 1, lambda text, to=change: text and to(str(text)), deterministic=True)
    database.set_authorizer(_authorize)


def _authorize(action: int, _first: str | None, second: str | None, *_: str | None) -> int:
    is_unsafe = action == sqlite3.SQLITE_FUNCTION and second in _UNSAFE_FUNCTIONS
    return sqlite3.SQLITE_OK if action in _READING and not is_unsafe else sqlite3.SQLITE_DENY


def _run(database: sqlite3.Connection, sql: str) -> Work[Table]:
    # Only SQLite's own time counts, and not what we spend on its rows, or on waiting for our turn.
    left, started = float(MAX_SECONDS), time.monotonic()
    pause_if_due = pauser()

    def is_overdue() -> bool:
        pause_if_due()
        return time.monotonic() - started > left

    database.set_progress_handler(is_overdue, _STEPS_BETWEEN_CHECKS)
    cursor = database.execute(sql)
    if cursor.description is None:
        raise TableError("The query must be one SELECT.")
    columns = [description[0] for description in cursor.description]
    rows: list[Sequence[Cell]] = []
    room = MAX_BYTES
    while batch := cursor.fetchmany(min(100, CELLS_AT_ONCE // len(columns))):
        left -= time.monotonic() - started
        rows += [tuple(map(_result_cell, row)) for row in batch]
        check_shape(len(rows), len(columns))
        if (room := room - sum(len(cell) for row in batch for cell in row if type(cell) is str)) < 0:
            raise too_large()
        yield
        started = time.monotonic()
    return Table(columns, rows)


def _result_cell(value: Any) -> Cell:
    """A float loses the noise in its last digits, so that 0.1 + 0.2 is 0.3, as in a spreadsheet."""
    if type(value) is bytes:
        raise TableError("A table cannot hold a BLOB. Use hex() or CAST(... AS TEXT).")
    return float(f"{value:.{EXACT_DIGITS}g}") if type(value) is float else value


def _round(number: object, places: object = 0) -> float | None:
    """Round the decimal number that a person sees, with halves going up. Versions of SQLite disagree on 2.675."""
    if number is None or places is None:
        return None
    exact, shift = Decimal(f"{float(str(number)):.{EXACT_DIGITS}g}"), max(-30, min(30, int(float(str(places)))))
    return float(exact.scaleb(shift).to_integral_value(ROUND_HALF_UP).scaleb(-shift))


def _with_strict_names(sql: str) -> str:
    """SQLite takes a misspelt "Column" for text, and would put that in every row. It never does so for `Column`."""
    return _QUOTED.sub(lambda found: found[0] if found[1] is None else _quoted(found[1].replace('""', '"')), sql)


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _explain(error: str, columns: Mapping[str, Sequence[str]], all_names: Sequence[str]) -> str:
    if error == "interrupted":
        return f"The query was stopped, since it ran for longer than the limit of {MAX_SECONDS} seconds."
    if "not authorized" in error or "authorization denied" in error or "one statement" in error:
        return "The query must be one SELECT, which reads only this conversation's tables."
    if "too big" in error:
        return f"The query meets a text or a row that is longer than the limit of {MAX_VALUE_BYTES:,} bytes."
    if "user-defined function" in error:
        return "The query failed: round() was given a text that is not a number."
    advice = ""
    if error.startswith("no such table"):
        advice = f" The tables are: {', '.join(all_names)}." if all_names else " This conversation has no tables."
    elif error.startswith("no such column"):
        listed = " ".join(f"{name} has the columns {list(names)}." for name, names in columns.items())
        advice = f" Text goes in single quotes. {listed}".rstrip()
    return f"The query failed: {error}.{advice}"
