"""The list of a combobox: opening and closing it, and finding an option that is late, filtered out or not yet drawn."""

import re
import time
from itertools import pairwise

from pagehand.page.facts import Element
from pagehand.page.fields.facts import Option, Popup
from pagehand.page.fields.field import Field
from pagehand.page.fields.options import UnknownOption, find_option, require_option

#: How long options may take to come when nothing says that they are on their way, and when something does.
_LATE_SECONDS, _LOADING_SECONDS = 2.5, 10
#: A virtual list is scrolled through for at most this long.
_SCROLLING_SECONDS = 20
_ROW_PIXELS = 12
_SAYS_LOADING = re.compile(r"^(loading|searching|fetching)\b", re.IGNORECASE)


class PopupList:
    """One field's list. It remembers every label that it has shown, to offer the nearest when a search fails."""

    def __init__(self, field: Field) -> None:
        self.field, self._dom = field, field.dom
        self.labels: dict[str, None] = {}
        self.is_multiple = False
        self.has_opened = False
        #: The text that we have typed to search, while it stands.
        self.typed: str | None = None
        self._text_before_search = ""
        self._popup: Element | None = None
        self._is_standing = field.facts.role == "listbox" and not field.facts.opens

    def look(self) -> Popup:
        """The list as it is now."""
        state = self._dom.popup(self.field.element)
        self.labels |= dict.fromkeys(_usable_labels(state))
        self.is_multiple |= state.is_multiple
        self.has_opened |= state.is_open or bool(state.options)
        return state

    async def open(self) -> None:
        """Click the field, or else press the down arrow. A list that opens only for a search stays closed."""
        if self._is_standing or self.look().is_open:
            return
        control = self._control()
        self._dom.send(control, "press")
        if not await self.field.until(lambda: self.look().is_open, 0.4):
            self._dom.send(control, "focus")
            self._dom.send(control, "key", "ArrowDown")
            await self.field.until(lambda: self.look().is_open, 0.4)
        await self.field.until(lambda: any(option.label for option in self.look().options), 0.3)
        self._popup = self.look().element

    async def close(self) -> None:
        """Leave the field, and let its list fade: until then it may cover the next field, or keep the focus."""
        await self._dismiss()
        popup, self._popup = self._popup, None
        if popup and not self.look().is_open:
            await self.field.until(lambda: not self._dom.inspect(popup).is_rendered)

    async def _dismiss(self) -> None:
        """Escape is pressed only while the list is open, or it would close a dialog around the field."""
        state = self.look()
        if self._is_standing:
            return
        if state.is_open and state.holds_focus:
            await self._escape()
        self._dom.send(self._control(), "blur")
        if await self._until_closed():
            return
        self.field.send("press_beside")
        if await self._until_closed():
            return
        if not state.search:
            self._dom.send(self._control(), "press")
            if await self._until_closed():
                return
        if self.field.state.is_expanded:
            await self._escape()
            self._dom.send(self._control(), "blur")

    async def _escape(self) -> None:
        focus = self._dom.status().focus if self.look().holds_focus else None
        self._dom.send(focus or self._control(), "key", "Escape")
        await self._until_closed()

    async def find(self, label: str, *, is_chosen: bool = False) -> Option:
        """The option with this label, drawn and ready to be pressed. Raises `UnknownOption` if there is none.

        Many lists leave out what is chosen already, so with `is_chosen` no search is made and waited for.
        """
        await self.open()
        if self.typed:
            await self.drop_search()
            await self.open()
        state = self.look()
        if (found := find_option(label, state.options, loosely=False)) and (is_chosen or not state.is_virtual):
            return found
        if state.search and not is_chosen:
            if found := await self._search(label, label):
                return await self._only_one(label, found)
            # The search may go by other text than the label, or may need less of it.
            start = re.split(r"\W", label)[0][:3]
            if start and start != label and (found := await self._search(start, label, is_a_guess=True)):
                return await self._only_one(label, found)
            await self.drop_search()
            await self.close()
            await self.open()
        elif not is_chosen:
            await self._wait_for(label, is_a_guess=True)
        is_complete = await self.scroll_through(label)
        if found := find_option(label, self.look().options):
            return found if is_chosen else await self._only_one(label, found)
        raise UnknownOption(label, self.labels, "" if is_complete else "The list was too long to read to its end.")

    async def _only_one(self, label: str, found: Option) -> Option:
        """A virtual list may have the same label again among the options that it has not drawn."""
        if self.look().is_virtual and self.typed:
            await self.field.until(lambda: not self.look().is_virtual, 0.3)  # The search may still narrow it.
        if not self.look().is_virtual:
            return find_option(label, self.look().options) or found
        seen: list[Option] = []
        await self.scroll_through(seen=seen)
        # An option is drawn on several screenfuls, and a pixel or two apart where rows are measured late.
        alike = sorted((each for each in seen if each.label == found.label), key=lambda each: each.depth or 0)
        others = [later for each, later in pairwise(alike) if (later.depth or 0) - (each.depth or 0) > _ROW_PIXELS]
        require_option(found.label, alike[:1] + others)
        await self.scroll_through(label)
        return require_option(label, self.look().options)

    async def scroll_through(self, label: str | None = None, seen: list[Option] | None = None) -> bool:
        """Scroll from the top until `label` is drawn, adding the options to `seen`. Gives False if time ran out."""
        deadline = time.monotonic() + _SCROLLING_SECONDS
        if self._dom.scroll(self.field.element, "first option"):
            await self.field.pause()
        while time.monotonic() < deadline:
            options = self.look().options
            if seen is not None:
                seen += options
            if (label and find_option(label, options)) or not self._dom.scroll(self.field.element, "next options"):
                return True
            await self._until_other_than(options)
        return False

    async def type(self, text: str) -> None:
        """Put this text in the list's search input."""
        if search := self.look().search:
            if self.typed is None:
                self._text_before_search = self._dom.inspect(search).text
            self.typed = text
            await self.field.do("focus", "replace", text=text, on=search)

    async def drop_search(self) -> None:
        """Take back what we typed, if it still stands."""
        search = self.look().search
        if self.typed and search and self._dom.inspect(search).text == self.typed:
            await self.type(self._text_before_search)
        self.typed = None

    def _control(self) -> Element:
        """The middle of a wide widget may be a chip's cross, so its input is what gets clicked."""
        return self.field.box.entry or self.field.element

    async def _search(self, text: str, label: str, *, is_a_guess: bool = False) -> Option | None:
        await self.type(text)
        return await self._wait_for(label, is_a_guess=is_a_guess)

    async def _wait_for(self, label: str, *, is_a_guess: bool) -> Option | None:
        """Wait for the option. After a guess, other options that have come and stayed end the wait too."""
        started = changed = time.monotonic()
        shown: list[str] = []
        while True:
            state = self.look()
            if found := find_option(label, state.options, loosely=False):
                return found
            now, labels = time.monotonic(), _usable_labels(state)
            if labels != shown or _is_loading(state):
                shown, changed = labels, now
            if shown and now - changed > 0.5 and ((found := find_option(label, state.options)) or is_a_guess):
                return found
            if now - started > (_LOADING_SECONDS if now - changed < 0.5 else _LATE_SECONDS):
                return None
            await self.field.pause(0.04)

    async def _until_other_than(self, options: list[Option]) -> None:
        """Wait for a virtual list to draw its next rows, or an endless one to fetch them."""
        await self.field.until(lambda: self.look().options[-1:] != options[-1:], 0.25)
        await self.field.until(lambda: not _is_loading(self.look()), _LOADING_SECONDS)

    async def _until_closed(self) -> bool:
        return bool(await self.field.until(lambda: not self.look().is_open, 0.4))


def _usable_labels(popup: Popup) -> list[str]:
    return [option.label for option in popup.options if option.label and not option.is_disabled]


def _is_loading(popup: Popup) -> bool:
    texts = [popup.message, *(option.label for option in popup.options if option.is_disabled)]
    return popup.is_busy or any(map(_SAYS_LOADING.search, texts))
