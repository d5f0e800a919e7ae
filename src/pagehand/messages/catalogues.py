"""Reads the `.po` files in `locale/`, for a server and for the bundle. They need no compiling, and no Babel."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pagehand.messages import N_
from pagehand.messages.language import Language, checked_tag

_FOLDER = Path(__file__).parent / "locale"
_STRING = re.compile(r'^(msgid_plural|msgid|msgstr)(?:\[\d\])? ((?:".*"\n?)+)', re.MULTILINE)


@cache
def names() -> tuple[str, ...]:
    """The languages that have a catalogue, such as `de`."""
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.po")))


def language_for(page_tag: str) -> Language:
    """The language for a page's `lang`. Its first part chooses the catalogue, so `de-AT` gets German.

    So `zh-TW` gets Simplified Chinese, which its readers can follow far better than English.
    """
    tag = checked_tag(page_tag)
    name = tag.partition("-")[0].lower()
    return replace(_read(name), tag=tag) if name in names() else Language(tag=tag)


@cache
def _read(name: str) -> Language:
    messages = read_po((_FOLDER / f"{name}.po").read_text("utf-8"))
    header = dict(re.findall(r"(.+?): *(.*)", messages.pop("")))
    # Translators: Your language's way to write this number. Only its two marks are used.
    sample = messages.get(N_("12,345.6"), "12,345.6")
    return Language(
        written_in=checked_tag(header["Language"]),
        messages=messages,
        plural=header["Plural-Forms"].partition("plural=")[2].rstrip("; "),
        marks=re.sub(r"\d", "", sample),
    )


def read_po(text: str) -> dict[str, Any]:
    """The translations by their English message. One that is unfinished or marked as fuzzy is left out."""
    messages: dict[str, Any] = {}
    for entry in text.split("\n\n"):
        strings: dict[str, list[str]] = {}
        for keyword, lines in _STRING.findall(entry):
            strings.setdefault(keyword, []).append("".join(map(json.loads, lines.strip().split("\n"))))
        forms = strings.get("msgstr", [""])
        if all(forms) and not re.search(r"^#,.*\bfuzzy\b", entry, re.MULTILINE):
            messages[strings["msgid"][0]] = forms if "msgid_plural" in strings else forms[0]
    return messages
