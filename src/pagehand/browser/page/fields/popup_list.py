"""The list of a combobox: opening and closing it, and finding an option that is late, filtered out or not yet drawn."""

import re
from dataclasses import dataclass
from time import monotonic
from typing import Any

from pagehand.browser.page.fields.field import Field, ask, press
from pagehand.browser.page.fields.options import Option, UnknownOption, find_option
from pagehand.browser.page.script import dom

#: How long options may take to come when nothing says that they are on their way, and when something does.
_LATE_SECONDS, _LOADING_SECONDS = 2.5, 10
#: A virtual list is scrolled through for at most this long.
_SCROLLING_SECONDS = 20
_SAYS_LOADING = re.compile(r"^(loading|searching|fetching)\b", re.IGNORECASE)


@dataclass(frozen=True)
class ListState:
    """What `listFacts` in web/page/fields/popup.js found."""

    is_open: bool
    is_multiple: bool
    is_busy: bool
    #: Whether the focus has moved into the popup.
    holds_focus: bool
    #: The input that filters the list, if there is one.
    search: int | None
    options: list[Option]
    #: What the popup says when it has no options.
    message: str

    @property
    def is_loading(self) -> bool:
        texts = [self.message, *(option.label for option in self.options if option.is_disabled)]
        return self.is_busy or any(map(_SAYS_LOADING.search, texts))


class PopupList:
    """One field's list. It remembers every label that it has shown, to offer the nearest when a search fails."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.labels: dict[str, None] = {}
        self.is_multiple = False
        self.has_opened = False
        #: The text that we have typed to search, while it stands.
        self.typed: str | None = None
        self._text_before_search = ""
        self._popup = 0
        self._is_standing = field.facts.role == "listbox" and not field.facts.opens

    def look(self) -> ListState:
        """The list as it is now."""
        facts = ask("listFacts", self.field.element)
        state = ListState(**facts | {"options": [Option(**option) for option in facts["options"]]})
        self.labels |= dict.fromkeys(option.label for option in state.options if not option.is_disabled)
        self.is_multiple |= state.is_multiple
        self.has_opened |= state.is_open or bool(state.options)
        return state

    async def open(self) -> None:
        """Click the field, or else press the down arrow. A list that opens only for a search stays closed."""
        if self._is_standing or self.look().is_open:
            return
        control = self._control()
        dom.pressPart(control)
        if not await self.field.until(lambda: self.look().is_open, 0.4):
            dom.focusOn(control)
            dom.sendKey(control, "ArrowDown")
            await self.field.until(lambda: self.look().is_open, 0.4)
        await self.field.until(lambda: any(option.label for option in self.look().options), 0.3)
        self._popup = dom.numberOfPopup(self.field.element)

    async def close(self) -> None:
        """Leave the field, and let its list fade: until then it may cover the next field, or keep the focus."""
        await self._dismiss()
        popup = dom.elementNumbered(self._popup)
        if popup and not self.look().is_open:
            await self.field.until(lambda: not dom.isRendered(popup))
        self._popup = 0

    async def _dismiss(self) -> None:
        """Escape is pressed only while the list is open, or it would close a dialog around the field."""
        state = self.look()
        if self._is_standing:
            return
        if state.is_open and state.holds_focus:
            dom.sendKey(dom.activeElement(), "Escape")
            await self._until_closed()
        dom.blurFrom(self._control())
        if await self._until_closed():
            return
        dom.pressBeside(self.field.element)
        if await self._until_closed():
            return
        if not state.search:
            dom.pressPart(self._control())
            if await self._until_closed():
                return
        if dom.matches(self.field.element, "[aria-expanded=true]"):
            dom.sendKey(dom.activeElement() if self.look().holds_focus else self._control(), "Escape")
            await self._until_closed()
            dom.blurFrom(self._control())

    async def find(self, label: str, *, is_chosen: bool = False) -> Option:
        """The option with this label, drawn and ready to be pressed. Raises `UnknownOption` if there is none.

        Many lists leave out what is chosen already, so with `is_chosen` no search is made and waited for.
        """
        await self.open()
        if self.typed:
            await self.drop_search()
            await self.open()
        state = self.look()
        if found := find_option(label, state.options, loosely=False):
            return found
        if state.search and not is_chosen:
            if found := await self._search(label, label):
                return found
            # The search may go by other text than the label, or may need less of it.
            start = re.split(r"\W", label)[0][:3]
            if start and start != label and (found := await self._search(start, label, is_a_guess=True)):
                return found
            await self.drop_search()
            await self.close()
            await self.open()
        elif not is_chosen:
            await self._wait_for(label, is_a_guess=True)
        is_complete = await self.scroll_through(label)
        if found := find_option(label, self.look().options):
            return found
        raise UnknownOption(label, self.labels, "" if is_complete else "The list was too long to read to its end.")

    async def scroll_through(self, label: str | None = None, chosen: dict[str, None] | None = None) -> bool:
        """Scroll from the top until `label` is drawn, noting what is chosen. Gives False if time ran out."""
        deadline = monotonic() + _SCROLLING_SECONDS
        if dom.scrollList(self.field.element, "top"):
            await self.field.pause()
        while monotonic() < deadline:
            options = self.look().options
            if chosen is not None:
                chosen |= dict.fromkeys(option.label for option in options if option.is_chosen)
            if (label and find_option(label, options)) or not dom.scrollList(self.field.element, "on"):
                return True
            await self._until_other_than(options)
        return False

    async def type(self, text: str) -> None:
        """Put this text in the list's search input."""
        if (number := self.look().search) and (search := dom.elementNumbered(number)):
            if self.typed is None:
                self._text_before_search = search.value
            dom.focusOn(search)
            dom.replaceText(search, text)
            self.typed = text
            await self.field.pause(0)

    async def drop_search(self) -> None:
        """Take back what we typed, if it still stands."""
        number = self.look().search
        if self.typed and number and dom.elementNumbered(number).value == self.typed:
            await self.type(self._text_before_search)
        self.typed = None

    def press(self, option: Option) -> None:
        """Choose the option, or drop it if it is chosen in a list of many."""
        press(option.number)

    def _control(self) -> Any:
        """The middle of a wide widget may be a chip's cross, so its input is what gets clicked."""
        return dom.entryOf(self.field.element) or self.field.element

    async def _search(self, text: str, label: str, *, is_a_guess: bool = False) -> Option | None:
        await self.type(text)
        return await self._wait_for(label, is_a_guess=is_a_guess)

    async def _wait_for(self, label: str, *, is_a_guess: bool) -> Option | None:
        """Wait for the option. After a guess, other options that have come and stayed end the wait too."""
        started = changed = monotonic()
        shown: list[str] = []
        while True:
            state = self.look()
            if found := find_option(label, state.options, loosely=False):
                return found
            now, labels = (
                monotonic(),
                [option.label for option in state.options if option.label and not option.is_disabled],
            )
            if labels != shown or state.is_loading:
                shown, changed = labels, now
            if shown and now - changed > 0.5 and ((found := find_option(label, state.options)) or is_a_guess):
                return found
            if now - started > (_LOADING_SECONDS if now - changed < 0.5 else _LATE_SECONDS):
                return None
            await self.field.pause(0.04)

    async def _until_other_than(self, options: list[Option]) -> None:
        """Wait for a virtual list to draw its next rows, or an endless one to fetch them."""
        await self.field.until(lambda: self.look().options[-1:] != options[-1:], 0.25)
        await self.field.until(lambda: not self.look().is_loading, _LOADING_SECONDS)

    async def _until_closed(self) -> bool:
        return bool(await self.field.until(lambda: not self.look().is_open, 0.4))
