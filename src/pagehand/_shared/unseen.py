"""Characters that draw nothing, and yet carry text or change the order in which other text is drawn."""

import re

#: Overrides of direction, invisible operators, and the tags and selectors in which a whole sentence can be hidden.
#: Joiners are not among them, since Persian, Indic scripts and emoji need those.
_HIDING = "\u202a-\u202e\u2060-\u2064\u206a-\u206f\U000e0000-\U000e0fff"
#: Sentences that mix two directions need these. In a value they can still make "12 34" read as "34 12".
_ORDERING = "\u061c\u200b\u200e\u200f\u2066-\u2069\ufeff\x00-\x08\x0b\x0c\x0e-\x1f\x7f"
_IN_A_SENTENCE, _IN_A_VALUE = re.compile(f"[{_HIDING}]"), re.compile(f"[{_HIDING}{_ORDERING}]")


def without_unseen(text: str) -> str:
    """For the model, which would read what no person can."""
    return _IN_A_SENTENCE.sub("", text)


def spelled_out(text: str, *, is_value: bool = False) -> str:
    """For the user, who must see what they agree to. Each such character is shown as its code, like `⟨U+202E⟩`."""
    return (_IN_A_VALUE if is_value else _IN_A_SENTENCE).sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text)
