"""Reads one field of any kind, sets it as a person would, and puts it back for Undo. `recipes.py` is the way in.

Widgets are driven by their ARIA contract, by what they draw, and by the events that a user causes. No recipe knows a
library. Each one ends by reading the field back, so a widget that we misjudge gives a failure and not a wrong value.
No recipe presses Enter or follows a link, since a page may save or send on either.
"""
