"""Following new output without fighting the reader: any scroll upward ends it, until they return to the end."""

from typing import Any

import js

from pagehand.browser._ffi.bridge import Owner

MODES = ("always", "when-at-bottom", "never")
_SLACK, _MARGIN = 1.5, 8


class Follower:
    def __init__(self, owner: Owner, scroller: Any, jump: Any, mode: str) -> None:
        self._scroller, self._jump, self._mode = scroller, jump, mode
        self._following, self._top = True, 0.0
        self.may_follow = mode != "never"
        owner.listen(scroller, "scroll", lambda _: self.notice_reader())
        owner.listen(jump, "click", lambda _: self._jump_to_latest())
        resizes = js.ResizeObserver.new(owner.callback(lambda *_: self.follow()))
        resizes.observe(scroller)
        owner.on_free(resizes.disconnect)

    def _is_at_end(self) -> bool:
        scroller = self._scroller
        return bool(scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop <= _SLACK)

    def notice_reader(self) -> None:
        """Also called before each change, since a scroll event may arrive only after it."""
        top = self._scroller.scrollTop
        if top != self._top:
            self._following = self._is_at_end() or (self._following and top > self._top)
            self._top = top
            self._jump.hidden = self._is_at_end() or (self._following and self.may_follow)

    def follow(self, *, regardless: bool = False) -> None:
        if regardless or self._mode == "always" or (self._following and self.may_follow):
            self._scroller.scrollTop = self._scroller.scrollHeight
            self._following, self._top = True, self._scroller.scrollTop
        self._jump.hidden = self._is_at_end()

    def show_start_of(self, node: Any) -> None:
        """A question too tall to fit is shown from its top, so that it is read before its buttons are reached."""
        if self._following and self.may_follow and self._scroller.scrollTop > node.offsetTop:
            self._scroller.scrollTop = node.offsetTop - _MARGIN
            self.notice_reader()

    def _jump_to_latest(self) -> None:
        self._scroller.focus()  # The button is about to vanish.
        self.follow(regardless=True)
