"""Reads numbers as people write them: with a decimal point or comma, thousands marks, and perhaps a currency."""

import re
import unicodedata
from typing import Literal, NamedTuple

from pagehand.tables.packing import EXACT_DIGITS, plain_cell
from pagehand.tables.table import Cell

Mark = Literal[".", ","]

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|CAD|AUD|JPY|SEK|NOK|DKK|PLN|zł|Kč|kr\.?)"
_AROUND = re.compile(rf"([-+]?) ?({_CURRENCY})? ?(-?)([\d.,][\d.,'’ ]*?(?:[eE][-+]?\d{{1,3}})?) ?({_CURRENCY})?")
# Accounting programs write an amount so. Without a mark, as in "2-", it is more often a grade or a range.
_SIGN_LAST = re.compile(r"[\d.,' ]*[.,]\d+-")
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,14})")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<mark>[{thousands}'’ ])(?:\d{{2,3}}(?P=mark))*\d{{3}}"
    # "12E3" is more often a code than a number, so an exponent needs a sign, or a fraction before it.
    return re.compile(rf"(?P<whole>\d*|{grouped})(?:[{decimal}](?P<part>\d+))?(?P<power>[eE](?(part)[-+]?|[-+])\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


class Number(NamedTuple):
    """What a text means with a decimal point, and with a decimal comma. None where it cannot be read that way."""

    with_point: Cell
    with_comma: Cell
    currency: str | None = None
    #: Whether a number would lose something of it, as of 00123, a phone number or an id of 18 digits.
    is_code: bool = False


_CODE = Number(None, None, is_code=True)


def read_number(text: str) -> Number | None:
    """None if the text is no number in any notation."""
    if _PLAIN.fullmatch(text):
        return Number(whole := int(text), whole)
    if len(text) > 60:
        return _CODE if text.isdigit() else None
    text = text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-") if _is_flat(text) else ""
    if _SIGN_LAST.fullmatch(text):
        text = f"-{text[:-1]}"
    in_brackets = text.startswith("(") and text.endswith(")")  # Accountants write a loss so.
    if not (found := _AROUND.fullmatch(text[1:-1] if in_brackets else text)):
        return None
    sign, before, minus, digits, after = found.groups()
    if (before and after) or (sign and minus) or (in_brackets and (sign or minus or digits.isdigit())):
        return None
    values: list[Cell] = []
    for pattern in _PATTERNS.values():
        if not (parts := pattern.fullmatch(digits)):
            values.append(None)
            continue
        whole_digits = re.sub(r"\D", "", parts["whole"])
        value = float(f"{whole_digits or 0}.{parts['part'] or 0}{parts['power'] or ''}")
        is_phone = not parts["part"] and not (before or after) and len(whole_digits) > 6 and (sign == "+")
        if is_phone or value >= 10**EXACT_DIGITS or (len(whole_digits) > 1 and whole_digits[0] == "0"):
            return _CODE
        values.append(plain_cell(-value if in_brackets or "-" in (sign, minus) else value))
    return None if values == [None, None] else Number(values[0], values[1], before or after)


def _is_flat(text: str) -> bool:
    """Full-width digits are digits. A raised one, as in 10², is not, though Unicode would make it one."""
    return not any(unicodedata.category(each) == "No" for each in text)
