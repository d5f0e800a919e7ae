"""Judges an uploaded file by its content. The type that a browser claims for it counts for nothing.

Its name counts only where the content cannot tell: a single column of words is a table if its file is called .csv.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from pagehand._shared import jsondata
from pagehand._shared.platform import platform
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.attachments import (
    BYTES_TYPE,
    TEXT_TYPE,
    WORKBOOK_TYPE,
    check_size,
    refused_file,
    too_large,
)
from pagehand.gate.definition import ActionError
from pagehand.messages import N_, gettext

if TYPE_CHECKING:
    from pagehand.tables import Table
    from pagehand.tables.work import Work

MAX_TEXT_CHARS = 100_000
MAX_NAME_CHARS = 200
#: The most that providers take for one image.
MAX_PICTURE_BYTES = 5_000_000
_TOO_LARGE = "too_large"

# A text may well begin with "GIF89a" or "%PDF-", so these also ask for something that only the real file has.
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a[^\0]*+\0",
    "image/webp": rb"RIFF...[\0\1]WEBP",
    "application/pdf": rb"(\xef\xbb\xbf)?\s{0,100}%PDF-\d\.\d.*?\d\s+obj",
}
_OFFICE_FILE = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
# Text has no control characters but tabs, line ends, escapes, and the mark with which old Windows programs end a file.
_CONTROL_CHARACTERS = [chr(code) for code in (*range(0x09), *range(0x0E, 0x1A))]
_WEB_PAGE = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->)*+<(?:!doctype\s+)?(?:\w+:)?(?:html|svg|head|body|script|iframe|meta)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
# Control characters, and those that turn the direction of text, with which "exe.txt" can be made to read "txt.exe".
_UNSAFE_IN_A_NAME = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NOT_TEXT = N_(
    "It holds bytes that are not text. Attach an image (JPEG, PNG, GIF or WebP), a PDF, a spreadsheet or a text file."
)


class Judged(NamedTuple):
    """A file's media type, the content to store, and its tables. Those of a workbook have their sheets' names."""

    media_type: str
    content: bytes
    tables: "Sequence[Table]" = ()


def plain_name(name: str) -> str:
    """The file's name, without folders and hidden characters. A long one keeps its end, where the extension is."""
    last_part = re.split(r"[/\\]", jsondata.mend(name[-MAX_NAME_CHARS:]))[-1]
    return _UNSAFE_IN_A_NAME.sub("", last_part).strip() or "file"


def is_named_as_table(name: str) -> bool:
    return name.lower().endswith((".csv", ".tsv"))


async def judge(name: str, data: bytes) -> Judged:
    """Raises AssistantError, naming the cause, to refuse the file."""
    check_size(name, len(data))
    try:
        return await _read(name, data)
    except ActionError as error:
        code = errors.TOO_LARGE if error.reason == _TOO_LARGE else errors.BAD_REQUEST
        raise refused_file(name, error.for_user, code) from None


async def judge_any(name: str, data: bytes) -> tuple[Judged, str | None]:
    """As `judge`, but a file that cannot be read is taken as mere bytes, and comes with the cause."""
    check_size(name, len(data))
    try:
        return await _read(name, data), None
    except ActionError as error:
        return Judged(BYTES_TYPE, data), error.for_user


async def _read(name: str, data: bytes) -> Judged:
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            if len(data) > MAX_PICTURE_BYTES:
                raise ActionError(too_large(MAX_PICTURE_BYTES), reason=_TOO_LARGE)
            return Judged(media_type, data)
    is_workbook = _OFFICE_FILE.match(data)
    await platform.load_part("workbooks" if is_workbook else "texts")
    from pagehand.tables.work import finish

    return await finish(_as_workbook(data) if is_workbook else _as_text(name, data))


def _as_workbook(data: bytes) -> "Work[Judged]":
    from pagehand.tables.reading.workbook import read_workbook

    return Judged(WORKBOOK_TYPE, data, (yield from read_workbook(data)))


def _as_text(name: str, data: bytes) -> "Work[Judged]":
    from pagehand.tables.reading.text import decode, read_delimited

    if (decoded := decode(data)) is None:
        raise ActionError(gettext(_NOT_TEXT))
    yield
    text, encoding = decoded[0].replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a"), decoded[1]
    if any(character in text for character in _CONTROL_CHARACTERS):
        raise ActionError(gettext(_NOT_TEXT))
    if _WEB_PAGE.match(text):
        raise ActionError(gettext("HTML and SVG can hold scripts. Attach a screenshot or a PDF of it."))
    if text.isspace() or not text:
        raise ActionError(gettext("It is empty."))
    yield
    if table := (yield from read_delimited(text, is_named_as_table=is_named_as_table(name))):
        if not data.isascii() and not encoding.lower().startswith("utf"):
            note = gettext("The file does not state its encoding, and was read as {encoding}.", encoding=encoding)
            table = replace(table, notes=[*table.notes, note])
        return Judged(TEXT_TYPE, text.encode(), [table])
    if len(text) > MAX_TEXT_CHARS:
        because = gettext("Its text is longer than the limit of {limit:,} characters.", limit=MAX_TEXT_CHARS)
        raise ActionError(because, reason=_TOO_LARGE)
    return Judged(TEXT_TYPE, text.encode())
