"""Comboboxes and listboxes of any make, with one choice or many.

The value is a whole selection: what is missing is chosen from the list, and what is left over is then removed. Text
that we typed to search is never taken for a choice. An option must have been pressed, and must show once we have left.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pagehand.page.facts import Value
from pagehand.page.fields.facts import Option
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.keyboard import press_clear_button
from pagehand.page.fields.options import UnknownOption, check_enabled, find_option, is_called
from pagehand.page.fields.popup_list import PopupList
from pagehand.page.fields.values import NotTaken, Refusal, as_labels, as_text, plain
from pagehand.page.refusals import quoted

#: The chip that stands for those which do not fit, such as "+2".
_MORE_CHIPS = re.compile(r"\+ ?\d+\W*( more)?|\d+ (\w+ )?(more|selected)", re.IGNORECASE)
_PATH_SEPARATOR = re.compile(r" [/>›] ")
#: A widget that accepts only its options may take this long to drop other text once it is left.
_DROPPING_SECONDS = 0.5


class NoList(UnknownOption):
    """The field opened no list at all."""


async def set_choice(field: Field, value: Value) -> None:
    """Make these labels the whole selection."""
    box = _Combobox(field)
    if await box.is_a_search_page():
        await box.type_only(as_text(value))
        return
    try:
        await box.choose(as_labels(value), is_list=isinstance(value, list))
    except Refusal:
        await box.list.drop_search()
        await box.list.close()
        raise


async def restore_choice(field: Field, captured: Captured) -> None:
    """Choose what was chosen. Text that is no option was a placeholder, which comes back when the field is cleared."""
    if field.value == captured.value and captured.detail is None:
        return
    try:
        await set_choice(field, captured.value if captured.detail is None else captured.detail)
    except UnknownOption:
        present = field.value
        with suppress(Refusal):
            await _Combobox(field).clear(lambda: field.value == captured.value)
        if field.value != captured.value:
            await set_choice(field, present)
            raise Refusal(f"The list no longer offers {quoted(captured.value)}.") from None


class _Combobox:
    def __init__(self, field: Field) -> None:
        self.field, self.list = field, PopupList(field)
        #: The plain form of each text by which the field may show an option that we want.
        self._wanted: list[set[str]] = []
        #: Whether it has taken free text and offered no options, so that searching again would be in vain.
        self._is_for_tags = False
        field.expect_popup()

    async def is_a_search_page(self) -> bool:
        """Whether the list stays without the focus, as in a command palette. Pressing its options could do anything."""
        if not self.field.facts.is_entry or self.field.facts.is_readonly or not self.list.look().is_open:
            return False
        self.field.send("focus")
        self.field.send("blur")
        if not await self.field.until(lambda: not self.list.look().is_open):
            return True
        await self.field.pause(0.3)
        self.field.expect_popup()
        return False

    async def type_only(self, text: str) -> None:
        await self.list.type(text)
        if not await self.field.holds(lambda: self.field.state.text == text):
            raise NotTaken(text, self.field.value)

    async def choose(self, labels: list[str], *, is_list: bool) -> None:
        field = self.field
        shown = as_labels(field.value)
        if sorted(map(plain, shown)) == sorted(map(plain, labels)):
            return
        drops_its_one_choice = not labels and not isinstance(field.value, list)
        if drops_its_one_choice and await press_clear_button(field, lambda: not field.value):
            await self.list.close()
            return
        await self.list.open()
        held = await self._selection() if self._holds_many() else self._parts_of(shown)
        if self._holds_many() and field.before.detail is None and field.before.value == field.value:
            field.before.detail = held
        if not labels and not self._holds_many():
            await self.clear(lambda: not field.value)
            return
        try:
            await self._add_all(labels, held, is_list)
        except NotTaken:
            if not self._holds_many():
                raise
            # The field may allow only so many, so room is made first.
            self._wanted = [{plain(label)} for label in labels]
            await self._remove_others()
            await self._add_all(labels, await self._selection(), is_list)
        await self._remove_others()
        if await self._erase_others():
            await self._add_all(labels, await self._selection(), is_list)
        await self._confirm(labels)

    async def clear(self, is_empty: Callable[[], object]) -> None:
        """Widgets differ in how a choice is dropped, so each usual way is tried until one works."""
        field = self.field
        await self.list.close()
        press_clear = partial(press_clear_button, field, is_empty)
        for attempt in (press_clear, self._erase_text, self._press_blank, self._empty_hidden_select):
            if is_empty():
                return
            await attempt()
            await self.list.close()
            await field.holds(is_empty, 0.2)
        if not is_empty():
            raise Refusal("The field has no way to be emptied.")

    def _holds_many(self) -> bool:
        return self.list.is_multiple or isinstance(self.field.value, list)

    async def _selection(self) -> list[str]:
        """The labels that the field holds. Where it shows only a summary, its list is asked."""
        shown = self.field.value
        chips = [chip for chip in shown if not _MORE_CHIPS.fullmatch(chip)] if isinstance(shown, list) else []
        if isinstance(shown, list) and len(chips) == len(shown):
            return chips
        if not self._holds_many():
            return self._parts_of(as_labels(shown))
        seen: list[Option] = []
        await self.list.drop_search()
        await self.list.open()
        await self.list.scroll_through(seen=seen)
        return list(dict.fromkeys(chips + [option.label for option in seen if option.is_chosen]))

    def _parts_of(self, shown: list[str]) -> list[str]:
        """A list of many that does not say so shows its choices with commas between them."""
        parts = shown[0].split(", ") if len(shown) == 1 and shown[0] not in self.list.labels else shown
        return parts if all(part in self.list.labels for part in parts) else shown

    async def _add_all(self, labels: list[str], held: list[str], is_list: bool) -> None:
        self._wanted = []
        for label in labels:
            names = {plain(label)}
            if not names & set(map(plain, held)):
                names = await self._add(label, held, is_list)
                held = await self._selection()
            self._wanted.append(names)

    async def _add(self, label: str, held: list[str], is_list: bool) -> set[str]:
        """Choose one option. Gives the texts by which the field may show it."""
        if self._is_for_tags and await self._takes_free_text(label, is_list):
            return {plain(label)}
        try:
            option = await self._follow_path(label) or await self.list.find(label)
        except UnknownOption as unknown:
            if await self._takes_free_text(label, is_list):
                self._is_for_tags = not self.list.labels
                return {plain(label)}
            raise (unknown if self.list.has_opened else NoList(label, [])) from None
        check_enabled(option)
        if option.is_link:
            raise Refusal(f"The option {quoted(option.label)} is a link. Open the list and click it.")
        names = {plain(text) for text in (label, option.label, *option.lines)}
        if names & set(map(plain, held)) and self._holds_many():
            return names
        shown = self.field.value
        self.field.press(option.element)

        def has_reacted() -> bool:
            state = self.list.look()
            is_marked = any(other.is_chosen and other.label == option.label for other in state.options)
            return self.field.value != shown or not state.is_open or (is_marked and state.is_multiple)

        if not await self.field.holds(has_reacted, 1.5):
            raise NotTaken(label, self.field.before.value)
        return names | await self._new_name_for(option, names, held)

    async def _new_name_for(self, option: Option, names: set[str], held: list[str]) -> set[str]:
        """A field may show a choice by other text than its option has, such as "+56" for "Chile (+56)"."""
        if names & set(map(plain, await self._selection())):
            return set()
        await self.field.pause(0.3)
        new = [text for text in await self._selection() if text not in held and text != self.list.typed]
        is_anothers = any(text in self.list.labels and not is_called(option, text) for text in new)
        return {plain(new[0])} if len(new) == 1 and not is_anothers and _shares_a_word(new[0], option) else set()

    async def _follow_path(self, label: str) -> Option | None:
        """For "Norway / Oslo" in a list that opens level by level, open each level and give the last option."""
        *levels, last = _PATH_SEPARATOR.split(label)
        if not levels:
            return None
        await self.list.open()
        has_first_level = await self.field.until(lambda: find_option(levels[0], self.list.look().options))
        if not has_first_level or find_option(label, self.list.look().options):
            return None
        for level in levels:
            self.field.press((await self.list.find(level)).element)
            await self.field.pause()
        return await self.list.find(last)

    async def _takes_free_text(self, text: str, is_list: bool) -> bool:
        """Whether the field keeps text that is no option. One with a button to open its list is meant for choosing."""
        field, box = self.field, self.field.box
        if not (entry := box.entry) or self.list.look().search != entry or not field.facts.offers_list:
            return False
        if is_list or self._holds_many():
            # A field of tags ends each one at a comma, or when it is left.
            await self.list.type(text)
            await field.do("key", text=",", on=entry)
        elif any(button.opens_list for button in box.buttons):
            return False
        else:
            await self.list.type(text)
            await field.do("change", on=entry)
        field.dom.send(entry, "blur")
        await field.pause(_DROPPING_SECONDS)
        shown = field.value
        return text in shown if isinstance(shown, list) else shown == text and not is_list and not self._holds_many()

    def _is_wanted(self, text: str) -> bool:
        return any(plain(text) in names for names in self._wanted)

    async def _remove_others(self) -> None:
        held = await self._selection()
        if len(held) == 1 and not self._holds_many():
            return
        for text in (text for text in held if not self._is_wanted(text)):
            shown = self.field.value
            if remover := next((cross.element for cross in self.field.box.removers if cross.name == text), None):
                self.field.press(remover)
                if await self.field.changes_from(shown):
                    continue
            with suppress(UnknownOption):
                self.field.press((await self.list.find(text, is_chosen=True)).element)
                await self.field.changes_from(shown)

    async def _erase_others(self) -> bool:
        """Chips with no cross go by Backspace, the last first. Gives whether any went, wanted ones included."""
        entry, chips = self.field.box.entry, self.field.value
        if not entry or not isinstance(chips, list) or all(map(self._is_wanted, await self._selection())):
            return False
        await self.list.drop_search()
        self.field.dom.send(entry, "focus")
        # The first Backspace may only mark a chip.
        for _ in range(2 * len(chips)):
            if all(map(self._is_wanted, as_labels(self.field.value))):
                break
            self.field.dom.send(entry, "key", "Backspace")
            await self.field.pause()
        return self.field.value != chips

    async def _confirm(self, labels: list[str]) -> None:
        """Leave the field, and see that it holds what was wanted and nothing else."""
        if self._holds_many():
            await self.list.drop_search()
        await self.list.close()
        # A removed chip may take a moment to fade.
        for seconds in (0.1, 0.5):
            await self.field.pause(seconds)
            held = await self._selection()
            await self.list.close()
            has_all = all(names & set(map(plain, held)) for names in self._wanted)
            if has_all and all(map(self._is_wanted, held)):
                return
        advice = "It holds one choice." if len(labels) > 1 and not self._holds_many() else ""
        raise NotTaken(labels if len(labels) != 1 else labels[0], self.field.value, advice)

    async def _erase_text(self) -> None:
        entry = self.field.box.entry or self.field.element
        await self.field.do("focus", on=entry)
        state = self.field.dom.inspect(entry)
        if state.tag == "input" and state.text and not state.is_readonly:
            await self.field.do("replace", on=entry)
        else:
            await self.field.do("key", text="Backspace", on=entry)

    async def _press_blank(self) -> None:
        """Press the option that stands for none or, failing that, the chosen one, which some lists then drop."""
        shown = as_text(self.field.value)
        await self.list.open()
        options = self.list.look().options
        blank = [option for option in options if option.is_blank and not option.is_disabled]
        for option in (blank or [option for option in options if is_called(option, shown)])[:1]:
            self.field.press(option.element)
            await self.field.pause()

    async def _empty_hidden_select(self) -> None:
        """A widget that keeps a native list for its form follows that list, since the browser's autofill sets it."""
        if select := self.field.box.hidden_select:
            shown, options = self.field.value, self.field.dom.options(select)
            self.field.dom.choose(select, [option.element for option in options if option.is_blank][:1])
            if not await self.field.changes_from(shown):
                self.field.dom.choose(select, [option.element for option in options if option.is_chosen])


def _shares_a_word(text: str, option: Option) -> bool:
    words = set(re.findall(r"\w+", plain(text)))
    return bool(words & set(re.findall(r"\w+", plain(f"{option.label} {option.code}"))))
