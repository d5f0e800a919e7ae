"""Reads one field of any kind, sets it as a person would, and puts it back for Undo.

Widgets are driven by their ARIA contract, by what they draw, and by the events that a user causes. No recipe knows a
library. Each one ends by reading the field back, so a widget that we misjudge gives a failure and not a wrong value.
No recipe presses Enter or follows a link, since a page may save or send on either.
"""

from pagehand.browser.page.fields.field import Captured
from pagehand.browser.page.fields.filling import capture_field, read_field, restore_field, set_field, validation_message
from pagehand.browser.page.fields.values import Value

__all__ = ["Captured", "Value", "capture_field", "read_field", "restore_field", "set_field", "validation_message"]
