"""Scrolls the transcript without fighting the reader.

New output is followed until the reader scrolls upward, and again once they return to the end. Messages that are added
above do not move what they are reading.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import button, icon, observe_size

FollowOutput = Literal["always", "when-at-bottom", "never"]

# Scroll positions are rounded, so the end may be reported as this many pixels away.
_ROUNDING = 1.5
_SPACE_ABOVE_CARD = 8


class ScrollKeeper:
    """Owns the scroll position of `scroller`, and `jump`, the button that leads back to the latest output."""

    def __init__(self, owner: Owner, scroller: Any, mode: FollowOutput, jump_label: str) -> None:
        self._scroller, self._mode = scroller, mode
        self.jump = button("jump", icon("M12 5v14m-6-6 6 6 6-6"), jump_label, hidden="", part="jump")
        self._reader_is_at_end = True
        self._known_position = 0.0
        self._card: Any = None
        self._card_is_in_view = False
        owner.listen(scroller, "scroll", lambda _: self.notice_scrolling())
        owner.listen(self.jump, "click", lambda _: self._jump_to_latest())
        observe_size(owner, scroller, lambda: self.follow(self._card))

    @property
    def _is_following(self) -> bool:
        return self._reader_is_at_end and self._mode != "never"

    def notice_scrolling(self) -> None:
        """See whether the reader has scrolled. Call it before each change, since their scroll event may come later."""
        position = self._scroller.scrollTop
        if position != self._known_position:
            went_down = position > self._known_position
            self._reader_is_at_end = self._shows_end() or (self._reader_is_at_end and went_down)
            self._known_position = position
            self._show_what_lies_below()

    @contextmanager
    def holding_still(self, node: Any) -> Iterator[None]:
        """Keep `node` where it is on the screen while content is added above it.

        Browsers do some of this themselves, but Safari does not, and none does at the very top of the scroller.
        """
        if node is None or self._is_following:
            yield
            return
        before = node.getBoundingClientRect().top
        yield
        if node.isConnected:
            self._scroller.scrollTop += node.getBoundingClientRect().top - before
            self._known_position = self._scroller.scrollTop

    def follow(self, card: Any, *, to_end: bool = False) -> None:
        """Scroll after a change. `card` is the open question's, or None, and `to_end` overrules the reader.

        A new card that is too tall to fit is shown from its top, so that it is read from its beginning.
        """
        is_other_card, self._card = card != self._card, card
        if card is not None:
            # The answers stay in view above the rest of the card, unless they would leave too little of it to read.
            card.classList.toggle("pins-answers", card.lastChild.offsetHeight < self._scroller.clientHeight / 2)
        if is_other_card and self._card_is_in_view:
            self._reader_is_at_end = True  # They were at the card that has gone, and want to see what comes of it.
        # Someone who is filling in the card's form keeps their field in view, as when a phone's keyboard comes up.
        is_typing = card is not None and card.matches(":has(.form:focus-within)")
        if to_end or ((self._is_following or self._mode == "always") and not is_typing):
            self._show_end()
            if is_other_card or to_end:
                self._show_top_of_card()
        self._show_what_lies_below()

    def _show_end(self) -> None:
        self._scroller.scrollTop = self._scroller.scrollHeight
        self._reader_is_at_end, self._known_position = True, self._scroller.scrollTop

    def _show_top_of_card(self) -> None:
        if self._card is not None:
            self._scroller.scrollTop = min(self._scroller.scrollTop, self._card.offsetTop - _SPACE_ABOVE_CARD)
            self.notice_scrolling()

    def _shows_end(self) -> bool:
        scroller = self._scroller
        return bool(scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop <= _ROUNDING)

    def _show_what_lies_below(self) -> None:
        """Offer the jump button. On a card it would cover the question, so a card gets an arrow of its own."""
        scroller, card = self._scroller, self._card
        bottom = scroller.scrollTop + scroller.clientHeight
        self._card_is_in_view = card is not None and card.offsetTop < bottom
        self.jump.hidden = self._is_following or self._card_is_in_view or self._shows_end()
        if card is not None:
            card.classList.toggle("continues", card.offsetTop + card.offsetHeight > bottom)

    def _jump_to_latest(self) -> None:
        self._scroller.focus()  # The button is about to vanish.
        self.follow(self._card, to_end=True)
