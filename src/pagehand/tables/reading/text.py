"""Turns a file's bytes into text, and delimited text into a table."""

import csv
import io
import re
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import chardet

from pagehand.messages import gettext
from pagehand.tables.packing import pack
from pagehand.tables.reading.grid import read_grid
from pagehand.tables.table import Table, TableError
from pagehand.tables.work import Work

#: Where two fit as well, the earlier wins: a comma is also what many countries write in a number.
_SEPARATORS = "\t;|,"
#: A few words fit several encodings, and most such files come from Excel in the Americas or Western Europe.
_WEIGHTS = {"Windows-1252": 3}
_WORD_END = re.compile(rb"[\x80-\xff][\x40-\xff]*")
_SAMPLE_CHARS, _SAMPLE_ROWS = 60_000, 50
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[;,\t]*\n', re.IGNORECASE)
_FENCE = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)
_DECIMAL_COMMAS = re.compile(r"[^,\n]+\n(?:-?[\d.]*(?:,\d\d?)?\n)*")
_HEADING = re.compile(r"[^\W\d][^{}<>=]{0,60}(?<![.!;:])|")
#: A row that is added after the file's last. If it does not come out as a row, a quote has swallowed it.
_END = "\uffff"
# Text has no control characters but tabs, line ends, escapes, and the mark with which old Windows programs end a file.
_CONTROL_CHARACTERS = [chr(code) for code in (*range(0x09), *range(0x0E, 0x1A))]
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_WEB_PAGE = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->)*+<(?:!doctype\s+)?(?:\w+:)?(?:html|svg|head|body|script|iframe|meta)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)


def read_text_file(data: bytes, is_named_as_table: bool) -> Work[tuple[bytes, tuple[bytes, ...]]]:
    """The file as UTF-8, and its packed table if it holds one. Raises TableError unless it is plain text."""
    text, encoding = _decode(data) or (None, "")
    yield
    if text is None or any(character in text for character in _CONTROL_CHARACTERS):
        raise TableError(
            gettext(
                "It holds bytes that are not text. "
                "Attach an image (JPEG, PNG, GIF or WebP), a PDF, a spreadsheet or a text file."
            )
        )
    text = _TERMINAL_COLOUR.sub("", text).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    if _WEB_PAGE.match(text):
        raise TableError(gettext("HTML and SVG can hold scripts. Attach a screenshot or a PDF of it."))
    if text.isspace() or not text:
        raise TableError(gettext("It is empty."))
    yield
    if not (table := (yield from _read_delimited(text, is_named_as_table))):
        return text.encode(), ()
    if not data.isascii() and not encoding.lower().startswith("utf"):
        note = gettext("The file does not state its encoding, and was read as {encoding}.", encoding=encoding)
        table = replace(table, notes=[*table.notes, note])
    return text.encode(), ((yield from pack(table)),)


def _decode(data: bytes) -> tuple[str, str] | None:
    """The text and the name of its encoding, or None if the bytes are no text."""
    era = chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(_telling(data), ignore_threshold=True, encoding_era=era, prefer_superset=True)
    encoding = max(guesses, key=lambda each: each["confidence"] * _WEIGHTS.get(each["encoding"] or "", 1))["encoding"]
    try:
        return (data.decode(encoding), encoding) if encoding else None
    except UnicodeError:
        return None


def _telling(data: bytes) -> bytes:
    """The words that show the encoding. Among codes and English headings, chardet would lose sight of them."""
    if b"\0" in data or b"\x1b$" in data or data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        return data  # These show it by how all of the text is built.
    words = []
    for end in islice(_WORD_END.finditer(data), 2000):
        before = data[max(0, end.start() - 20) : end.start()]
        words.append(before[len(before.rstrip(string.ascii_letters.encode())) :] + end[0])
    return b" %b " % b" ".join(words)


def _read_delimited(text: str, is_named_as_table: bool) -> Work[Table | None]:
    """None for a text that is no table. Unless its file's name says that it is one, it has to look the part."""
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1]
    if stated := _STATED_SEPARATOR.match(text):
        text, separator = text[stated.end() :], stated[1]
    else:
        sample = text if len(text) < _SAMPLE_CHARS else text[: text.rfind("\n", 0, _SAMPLE_CHARS) + 1]
        separator = max(_SEPARATORS, key=lambda each: _fit(sample, each))
        if _DECIMAL_COMMAS.fullmatch(sample.rstrip() + "\n"):
            separator = ";"  # It is a single column.
        if not is_named_as_table and not _looks_like_a_table(sample, separator):
            return None
    return (yield from read_grid(_rows(text, separator), mark="." if separator == "," else None))


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _first_rows(sample: str, separator: str) -> list[list[str]]:
    return list(islice((row for row in _reader(sample, separator) if "".join(row).strip()), _SAMPLE_ROWS))


def _fit(sample: str, separator: str) -> int:
    """How many of the first rows this separator splits into the same number of cells."""
    return max(Counter(len(row) for row in _first_rows(sample, separator) if len(row) > 1).values(), default=0)


def _looks_like_a_table(sample: str, separator: str) -> bool:
    """Prose, code and logs have commas too, but seldom the same number in each line, under a line of headings."""
    rows, fitting = _first_rows(sample, separator), _fit(sample, separator)
    if fitting < 2 or fitting < 0.7 * len(rows):
        return False
    width = Counter(map(len, rows)).most_common(1)[0][0]
    header = [cell.strip() for cell in next(row for row in rows if len(row) == width)]
    return sum(map(bool, header)) > 1 and bool(header[0] or separator != "|") and all(map(_HEADING.fullmatch, header))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    unclosed = TableError(gettext("A quotation mark opens a cell and is never closed."))
    try:
        for row in _reader(f"{text}\n{_END}", separator):
            if row == [_END]:
                return
            yield row
    except csv.Error:
        raise TableError(gettext("A cell is too long, or its quotation mark is never closed.")) from None
    raise unclosed
