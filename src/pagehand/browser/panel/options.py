"""What the host has chosen about how the conversation is drawn."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pagehand.assistant import Message, Question, Step
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser.panel.markdown.tree import AllowImage
from pagehand.browser.panel.table_drawer import TableDrawer


@dataclass(frozen=True)
class DrawingOptions:
    """Each `render_` function gives a node or text of the host's, or None for the usual drawing."""

    labels: Mapping[str, str]
    allow_image: AllowImage
    tables: TableDrawer
    render_message: Callable[[Message], Any]
    render_step: Callable[[Step], Any]
    render_card: Callable[[Question], Any]
    #: Puts a node of the host's in the light DOM until the owner is freed, and gives the slot through which it shows.
    slot_for: Callable[[Any, Owner], Any]
