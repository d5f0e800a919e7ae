"""The list of past conversations, in which the user can search, open, rename and delete."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from pagehand.assistant import AssistantController, ConversationSummary
from pagehand.assistant.protocol.search import MAX_SEARCH_CHARS, SearchResult, words_missing_from
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import button, element
from pagehand.browser._ui.labels import captioned
from pagehand.browser.panel import formats
from pagehand.browser.panel.controls import icon_button, is_key, keep_typing_inside, set_text

#: This many are listed at first, and this many more at each request. A search looks through them all.
MAX_LISTED = 200
#: Titles are searched at each key, and the text once the user has paused for this long.
_PAUSE_SECONDS = 0.25

_PENCIL = "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3"
_BIN = "M4 7h16M9 7V4h6v3m3 0-1 13H7L6 7"


class History:
    """It reports what the user chose to `on_open` and `on_delete`, which take a conversation's id."""

    def __init__(
        self,
        owner: Owner,
        controller: AssistantController,
        labels: Mapping[str, str],
        *,
        on_open: Callable[[str], Awaitable[None]],
        on_delete: Callable[[str], Awaitable[None]],
        on_escape: Callable[[Any], object],
    ) -> None:
        self._controller, self._labels, self._on_open, self._on_delete = controller, labels, on_open, on_delete
        self._summaries: list[ConversationSummary] = []
        #: Those that match so far, of which the first `_room` are listed.
        self._found: list[SearchResult] = []
        self._room = MAX_LISTED
        self._searching = Owner()
        search = labels["search"]
        self._search = element("input", "search", type="search", placeholder=search, aria_label=search, part="search")
        self._search.maxLength = MAX_SEARCH_CHARS
        self._list = element("ul", "history", aria_label=labels["history"], tabindex="-1")
        self._status = element("p", "no-history", aria_live="polite")
        self._more = button("more", labels["more_history"], hidden="")
        parts = self._search, self._list, self._more, self._status
        self.node = element("div", "past", *parts, part="history", hidden="")

        keep_typing_inside(owner, self.node)
        owner.listen(self.node, "keydown", lambda event: self._on_key(event, on_escape))
        owner.listen(self._search, "input", lambda _: self._start_search())
        owner.listen(self._more, "click", lambda _: self._list_more())
        owner.on_free(self.stop_searching)
        owner.listen(self._list, "click", self._on_click)

    async def load(self, *, keep_search: bool = False) -> bool:
        """Fetch the list and draw it. False if that failed, which the transcript then says."""
        error_before = self._controller.state.error
        self._summaries = await self._controller.conversations()
        if not keep_search:
            self._search.value = ""
        self._search.hidden = not self._summaries
        self._start_search(keep_found=keep_search)
        return self._controller.state.error is error_before

    def stop_searching(self) -> None:
        """End the search that is under way, if any."""
        self._searching.free()

    def _start_search(self, *, keep_found: bool = False) -> None:
        """With `keep_found`, what the same search found before stays listed, so that the user keeps their place."""
        self.stop_searching()
        text, known = self._search.value, {each.id: each.excerpt for each in self._found if keep_found}
        self._found = [
            SearchResult(each.id, each.title, each.updated_at, known.get(each.id, ""))
            for each in self._summaries
            if each.id in known or not words_missing_from(each.title, text)
        ]
        self._found.sort(key=lambda each: bool(each.excerpt))
        self._room = self._room if keep_found else MAX_LISTED
        self._list.replaceChildren()
        self._list_found()
        if len(self._found) < len(self._summaries):
            set_text(self._status, self._labels["searching"])
            self._searching = Owner()
            self._searching.on_free(asyncio.ensure_future(self._search_text(text)).cancel)
        else:
            set_text(self._status, "" if self._found else self._labels["no_history"])

    async def _search_text(self, text: str) -> None:
        def add(found: list[SearchResult]) -> None:
            listed = {each.id for each in self._found}
            self._found += [each for each in found if each.id not in listed]
            self._list_found()

        await asyncio.sleep(_PAUSE_SECONDS)
        if await self._controller.search(text, add) is None:
            set_text(self._status, self._labels["search_failed"])
        else:
            set_text(self._status, "" if self._found else self._labels["no_match"])

    def _list_found(self) -> None:
        """Entries are only added at the end, so none moves from under the pointer or loses the focus."""
        self._list.append(*map(self._entry, self._found[self._list.childElementCount : self._room]))
        self._more.hidden = len(self._found) <= self._room

    def _list_more(self) -> None:
        first, self._room = self._found[self._room], self._room + MAX_LISTED
        self._list_found()
        self._focus_entry(first.id)

    def _entry(self, summary: SearchResult) -> Any:
        when = element("time", "", element("bdi", "", formats.date_and_time(summary.updated_at)))
        excerpt = element("span", "excerpt", element("bdi", "", summary.excerpt)) if summary.excerpt else None
        is_open = "true" if summary.id == self._controller.state.conversation_id else None
        choose = button("choose", element("bdi", "", summary.title), excerpt, when, name="open", aria_current=is_open)
        delete = icon_button(_BIN, captioned(self._labels["delete"], summary.title), name="offer_delete")
        rename = icon_button(_PENCIL, captioned(self._labels["rename"], summary.title), name="offer_rename")
        return element("li", "", choose, rename if self._controller.can_rename else None, delete, data_id=summary.id)

    def _offer_rename(self, entry: Any) -> None:
        field = element("input", aria_label=self._labels["new_title"], dir="auto", required="")
        field.value = entry.querySelector("bdi").textContent
        entry.replaceChildren(field, button("secondary", self._labels["save"], name="rename"))
        field.focus()
        field.select()

    async def _rename(self, entry: Any) -> None:
        field = entry.querySelector("input")
        field.value = field.value.strip()
        field.setCustomValidity("")
        if not field.reportValidity():
            return
        if await self._controller.rename(entry.dataset.id, field.value):
            await self.load(keep_search=True)
            self._focus_entry(entry.dataset.id)
        elif error := self._controller.state.error:
            field.setCustomValidity(error.message)
            field.reportValidity()

    def _focus_entry(self, conversation_id: str) -> None:
        entry = next((each for each in self._list.children if each.dataset.id == conversation_id), None)
        (self._list if entry is None else entry.firstChild).focus()

    def _on_key(self, event: Any, on_escape: Callable[[Any], object]) -> object:
        is_renaming = event.target.matches("li:has(input) > *")
        if is_key(event, "Escape") and not is_renaming:
            on_escape(event)
        elif is_key(event, "Escape"):
            event.preventDefault()
            conversation_id = event.target.parentNode.dataset.id
            self._list.replaceChildren()
            self._list_found()
            self._focus_entry(conversation_id)
        elif is_key(event, "Enter") and is_renaming:
            event.preventDefault()
            return self._rename(event.target.parentNode)
        return None

    async def _on_click(self, event: Any) -> None:
        if (pressed := or_none(event.target.closest("button"))) is None:
            return
        conversation_id = pressed.closest("li").dataset.id
        match pressed.name:
            case "open":
                await self._on_open(conversation_id)
            case "offer_rename":
                self._offer_rename(pressed.parentNode)
            case "rename":
                await self._rename(pressed.parentNode)
            case "offer_delete":
                pressed.name, pressed.className = "delete", "secondary danger"
                pressed.textContent = pressed.ariaLabel = pressed.title = self._labels["confirm_delete"]
            case "delete":
                await self._on_delete(conversation_id)
