"""Separates the answer from reasoning that a server leaves at the start of it, between `<think>` tags."""

from collections.abc import Callable
from typing import Literal

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkTags:
    """Passes each piece of content on as reasoning or as text. A tag counts only if it opens the content."""

    def __init__(self, on_text: Callable[[str], None], on_thinking: Callable[[str], None]) -> None:
        self._on_text, self._on_thinking = on_text, on_thinking
        self._place: Literal["start", "thinking", "after-thinking", "text"] = "start"
        #: What may be the beginning of a tag whose end is in the next piece.
        self._held = ""

    def add(self, piece: str) -> None:
        """Take the next piece of content."""
        text, self._held = self._held + piece, ""
        if self._place == "start":
            opening = text.lstrip()
            if opening.startswith(_OPEN):
                self._place, text = "thinking", opening.removeprefix(_OPEN)
            elif _OPEN.startswith(opening) and len(text) < 100:
                self._held = text
                return
            else:
                self._place = "text"
        if self._place == "thinking":
            thought, closed, text = text.partition(_CLOSE)
            if closed:
                self._place = "after-thinking"
            elif (tag_at := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[tag_at:]):
                thought, self._held = thought[:tag_at], thought[tag_at:]
            self._on_thinking(thought)
        if self._place == "after-thinking" and (text := text.lstrip()):
            self._place = "text"
        if self._place == "text":
            self._on_text(text)

    def close(self) -> None:
        """Pass on what turned out to be no tag."""
        (self._on_thinking if self._place == "thinking" else self._on_text)(self._held)
        self._held = ""
