"""SHA-256 of canonical JSON, byte for byte what a JavaScript host computes.

The form is RFC 8785's, except that a lone surrogate is escaped where the RFC refuses it.
"""

import codecs
import hashlib
import math
import re
from typing import Any

from pagehand._shared.jsondata import encode, mend
from pagehand.model.receipts import Digest, DigestUnavailable

MAX_UNITS = 4_000_000
MAX_VALUES = 100_000
_ENVELOPE_FIELDS = 4  # Counted whether or not the optional ones are present.
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Unavailable(Exception):
    def __init__(self, reason: DigestUnavailable) -> None:
        self.reason = reason


def input_digest(snapshot: dict[str, Any]) -> Digest | DigestUnavailable:
    """Digest `messages`, `system` and `outputSchema`, parsed from JSON of bounded depth."""
    writer = _Writer()
    try:
        writer.write({**snapshot, "version": "ifc-lite.ai.logical-input.v1"}, fields=_ENVELOPE_FIELDS)
    except _Unavailable as unavailable:
        return unavailable.reason
    return Digest("logical-input.v1", sha256("".join(writer.parts)))


def output_digest(text: str) -> Digest:
    """Digest a reply's text."""
    return Digest("output-text.utf8.v1", sha256(text))


def sha256(text: str) -> str:
    """The text's SHA-256 in hex. A lone surrogate is hashed as U+FFFD."""
    return hashlib.sha256(mend(text).encode()).hexdigest()


def utf16_length(text: str) -> int:
    """The text's length as JavaScript counts it."""
    return len(text) if text.isascii() else len(_utf16(text)) // 2


def canonical_string(text: str) -> str:
    """The text as `JSON.stringify` writes it."""
    if text.isascii() or not _SURROGATE.search(text):
        return encode(text)
    paired = codecs.utf_16_be_decode(_utf16(text), "surrogatepass", True)[0]
    return _SURROGATE.sub(lambda stray: f"\\u{ord(stray[0]):x}", encode(paired))


def canonical_number(value: float) -> str:
    """ECMAScript's Number::toString. Python picks the same shortest digits, but places the point otherwise."""
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise _Unavailable("non-json-input")
    if number == 0:
        return "0"
    mantissa, _, exponent_text = repr(abs(number)).partition("e")
    sign, exponent = "-" if number < 0 else "", int(exponent_text or 0)
    if not exponent_text:
        return sign + mantissa.removesuffix(".0")
    digits = mantissa.replace(".", "")
    if 0 < exponent < 21:
        return sign + digits.ljust(exponent + 1, "0")
    if -7 < exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{digits}"
    return f"{sign}{mantissa}e{exponent:+d}"


class _Writer:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.units = self.values = self.fields = 0

    def write(self, value: Any, fields: int | None = None) -> None:
        self.values += 1
        if self.values > MAX_VALUES:
            raise _Unavailable("digest-limit")
        if isinstance(value, dict):
            self.enter("{", fields or len(value))
            for position, key in enumerate(sorted(value, key=_utf16)):
                self.emit(f"{',' if position else ''}{canonical_string(key)}:")
                self.write(value[key])
            self.emit("}")
        elif isinstance(value, list):
            self.enter("[", len(value) + 1)
            for position, item in enumerate(value):
                if position:
                    self.emit(",")
                self.write(item)
            self.emit("]")
        elif isinstance(value, str):
            self.emit(canonical_string(value))
        else:
            self.emit(encode(value) if value is None or isinstance(value, bool) else canonical_number(value))

    def enter(self, bracket: str, fields: int) -> None:
        self.fields += fields
        if self.values + self.fields > MAX_VALUES:
            raise _Unavailable("digest-limit")
        self.emit(bracket)

    def emit(self, text: str) -> None:
        self.units += utf16_length(text)
        if self.units > MAX_UNITS:
            raise _Unavailable("digest-limit")
        self.parts.append(text)


def _utf16(text: str) -> bytes:
    # The codec by name would import a module, which a page may not have loaded.
    return codecs.utf_16_be_encode(text, "surrogatepass")[0]
