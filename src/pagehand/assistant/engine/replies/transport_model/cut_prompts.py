"""Notices a prompt that the server has cut in silence, as Ollama does with one that overflows its window."""

import re
from collections.abc import Iterable

# Tokenizers first split a text into words, numbers and runs of marks, and never join two of those. A word may take one
# mark before it along. So a text has at least about as many tokens as this has matches, in any language.
_PIECE = re.compile(r"(?:[^\w\s]|_)?[^\W\d_]+|\d+|(?:[^\w\s]|_)+")
_MARGIN = 0.9
#: No window is this small. Such a count is a stand-in's, or leaves out what the server had cached.
_LEAST_WINDOW = 500


def was_cut(texts: Iterable[str], input_tokens: int | None) -> bool:
    """Whether the server says that it read fewer tokens than these texts must have."""
    if input_tokens is None or input_tokens < _LEAST_WINDOW:
        return False
    return input_tokens < _MARGIN * sum(_PIECE.subn("", text)[1] for text in texts)
