"""Judges an uploaded file by its content. The type that a browser claims for it counts for nothing.

Its name counts only where the content cannot tell: a single column of words is a table if its file is called .csv.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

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
from pagehand.messages import gettext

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
# Control characters, and those that turn the direction of text, with which "exe.txt" can be made to read "txt.exe".
_UNSAFE_IN_A_NAME = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Judged(NamedTuple):
    """A file's media type, the content to store, and its packed tables. A workbook's have their sheets' names."""

    media_type: str
    content: bytes
    tables: Sequence[bytes] = ()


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
    await platform.load_part("tables")
    from pagehand.tables.work import finish_apart

    if _OFFICE_FILE.match(data):
        return Judged(WORKBOOK_TYPE, data, await finish_apart("workbooks", "reading.workbook.read_workbook", data))
    text, tables = await finish_apart("texts", "reading.text.read_text_file", data, is_named_as_table(name))
    if not tables and len(text.decode()) > MAX_TEXT_CHARS:
        because = gettext("Its text is longer than the limit of {limit:,} characters.", limit=MAX_TEXT_CHARS)
        raise ActionError(because, reason=_TOO_LARGE)
    return Judged(TEXT_TYPE, text, tables)
