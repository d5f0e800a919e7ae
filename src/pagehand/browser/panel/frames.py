"""Draws the panel at most once a frame, however often its state changes."""

from collections.abc import Callable

import js

from pagehand.browser._ffi.bridge import Owner


class Frames:
    """Calls each of `drawers` in the frame after a `request`. One that gives True is called in the next frame too."""

    def __init__(self, owner: Owner) -> None:
        self.drawers: list[Callable[[], bool | None]] = []
        self._on_frame = owner.callback(lambda _time: self._draw())
        self._pending: int | None = None
        owner.on_free(lambda: js.cancelAnimationFrame(self._pending or 0))

    def request(self) -> None:
        """Draw in the next frame."""
        self._pending = self._pending or js.requestAnimationFrame(self._on_frame)

    def _draw(self) -> None:
        self._pending = None
        for draw in self.drawers:
            if draw():
                self.request()
