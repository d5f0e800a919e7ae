"""Parses a request's body without holding up the event loop, whatever is in it.

A thread alone would not do. The C parser and the regular expressions of `jsondata` keep Python's global lock until they
are done, which for a megabyte of `[],[],…` is a large part of a second. So a body with that many values is parsed by
the standard library's parser in Python, which is slower, and lets the event loop run in between.
"""

import json
import json.scanner
import re
from itertools import islice
from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant.protocol.errors import TOO_LARGE, AssistantError
from pagehand.assistant.protocol.fields import RECORD_DEPTH

#: A megabyte of `[],[],…` has fewer. Many more would make the garbage collector hold up the event loop.
MAX_CONTAINERS = 350_000

#: A body with at most this many brackets, quotes, commas and escapes goes to the C parser.
_FEW_MARKS = 60_000
_TEXT_OR_OPENING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|([\[{])', re.DOTALL)


def parse_body(body: bytes | bytearray) -> Any:
    """Raises ValueError unless it is strict JSON, and AssistantError if it holds too much. No body at all is `{}`."""
    try:
        text = body.decode("utf-8-sig") or "{}"
        if sum(map(text.count, '[{",\\')) <= _FEW_MARKS:
            return jsondata.loads(text, max_bytes=None, max_depth=RECORD_DEPTH)
        return jsondata.to_data(_parse_in_python(text), max_bytes=None, max_depth=RECORD_DEPTH)
    except jsondata.JsonError as error:
        raise ValueError(f"the body {error}") from None
    except UnicodeDecodeError:
        raise ValueError("the body is not UTF-8") from None


def _parse_in_python(text: str) -> Any:
    if text.count("[") + text.count("{") > MAX_CONTAINERS:
        openings = (match for match in _TEXT_OR_OPENING.finditer(text) if match.lastindex)
        if next(islice(openings, MAX_CONTAINERS, None), None):
            message = f"The body holds more than the limit of {MAX_CONTAINERS:,} arrays and objects."
            raise AssistantError(TOO_LARGE, message)
    decoder: Any = json.JSONDecoder()
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(text)
    except RecursionError:
        raise jsondata.JsonError("too-deep", f"is nested more than {RECORD_DEPTH} levels deep") from None
    except ValueError as error:
        raise jsondata.JsonError("not-json", f"is not valid JSON ({error})") from None
