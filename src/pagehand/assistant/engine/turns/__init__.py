"""The rules of a turn: which requests it accepts, and how each change reaches the record."""
