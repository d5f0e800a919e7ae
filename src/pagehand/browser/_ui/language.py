"""Takes up the page's language, whose catalogue `web/loader/language.js` has fetched."""

from typing import Any

from pagehand._shared import jsondata
from pagehand.messages import current_language, set_page_language
from pagehand.messages.language import Language, checked_tag


def use_language(tag: str, catalogue: str, write_number: Any) -> None:
    """`catalogue` is JSON text with the fields of a `Language`. For English it has none."""
    set_page_language(Language(tag=checked_tag(tag), write_number=write_number, **jsondata.decode(catalogue)))


def language_marks() -> dict[str, str]:
    """The attributes of an element that holds our words. It takes the page's direction, unless they need their own."""
    language = current_language()
    return {"lang": language.written_in} | ({"dir": "rtl"} if language.is_right_to_left else {})
