"""Where the user types. The text stays until the message is stored, and keys never reach the host's shortcuts."""

from collections.abc import Mapping
from typing import Any

from pagehand.actions.watching.observers import notify
from pagehand.assistant import AssistantController, AssistantState
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import button, element, icon
from pagehand.browser._ui.labels import fill
from pagehand.browser.panel import formats
from pagehand.browser.panel.attachments import AttachmentTray
from pagehand.browser.panel.composer.draft import Draft
from pagehand.browser.panel.connection.memory import TabMemory
from pagehand.browser.panel.controls import CROSS_ICON, icon_button, is_key, keep_typing_inside, set_text
from pagehand.messages import current_language


class Composer:
    """The text field with Send and Stop, the token count, and `extra`, a node of the host's that stands above them."""

    def __init__(
        self, owner: Owner, controller: AssistantController, labels: Mapping[str, str], memory: TabMemory, extra: Any
    ) -> None:
        self._controller, self._labels = controller, labels
        prompt = labels["placeholder"]
        self.input = element(
            "textarea", rows="1", placeholder=prompt, aria_label=prompt, enterkeyhint="send", part="input"
        )
        self._send_button = button("primary round", icon("M12 19V5m-6 6 6-6 6 6"), part="send")
        self._stop = button("secondary round halt", icon("M8 8h8v8H8z"), aria_label=labels["stop"], hidden="")
        self._usage = element("p", "usage", element("bdi"), part="usage", hidden="")
        self._queued_text = element("bdi")
        take_back = icon_button(CROSS_ICON, labels["take_back"])
        words = element("p", "", element("span", "", labels["queued"]), self._queued_text)
        self._queued = element("div", "queued", words, take_back, part="queued", hidden="")
        self.files = AttachmentTray(owner, controller, labels, memory, self.input)
        field = element("div", "field", self.files.button, self.input, self._stop, self._send_button)
        queue = element("div", "", self._queued, aria_live="polite")
        self.node = element("div", "composer", extra, queue, self.files.node, field, self._usage, part="composer")
        self._shown: object = None
        #: The field keeps its text until that is stored, and a second Enter meanwhile must not queue it too.
        self._is_sending_field = False
        self._draft = Draft(owner, controller, self.input, memory, on_change=self.draw)

        keep_typing_inside(owner, field)
        owner.listen(self.input, "keydown", self._on_key)
        owner.listen(self._send_button, "click", lambda _: self._submit())
        owner.listen(self._stop, "click", lambda _: controller.stop())
        owner.listen(take_back, "click", lambda _: self._take_back())
        # A hidden tab draws no frames, and must still send the message that waits.
        owner.on_free(controller.subscribe(self._when_turn_may_be_over))
        owner.on_free(memory.observe_user(lambda _: self._when_turn_may_be_over()))
        self._when_turn_may_be_over()

    @property
    def _has_message(self) -> bool:
        """Files can be sent with no text, but only text can wait for its turn."""
        state = self._controller.state
        return bool(self.input.value.strip() or ((state.attachments or state.uploading) and not _is_busy(state)))

    def focus(self) -> None:
        """Put the caret in the text field."""
        self.input.focus()

    def draw(self) -> None:
        """Bring it up to date."""
        state = self._controller.state
        self.files.draw()
        shown = state.status, self._has_message, self._draft.queued, state.usage
        if shown == self._shown:
            return
        self._shown = status, has_message, queued, usage = shown
        if status not in ("running", "waiting") and self._stop.matches(":focus"):
            self.focus()
        self._stop.hidden = status not in ("running", "waiting")
        self._send_button.hidden, self._send_button.disabled = status == "running" and not has_message, not has_message
        self._send_button.ariaLabel = self._labels["send_later" if _is_busy(state) else "send"]
        # An empty field would otherwise turn left to right.
        self.input.dir = "auto" if self.input.value.strip() else ""
        # Its placeholder is in our language, and what the user types is in the page's.
        self.input.lang = current_language().tag if self.input.dir else current_language().written_in
        self._queued.hidden = not queued
        set_text(self._queued_text, queued)
        self._usage.hidden = not (usage.input_tokens or usage.output_tokens)
        if not self._usage.hidden:  # The browser's first number format is slow to make.
            tokens = {"input": formats.number(usage.input_tokens), "output": formats.number(usage.output_tokens)}
            self._usage.firstChild.textContent = fill(self._labels["usage"], **tokens)

    def _on_key(self, event: Any) -> Any:
        if not is_key(event, "Enter") or event.shiftKey:
            return None
        event.preventDefault()
        return self._submit()

    async def _submit(self) -> None:
        self.focus()
        if self._is_sending_field or not self._has_message:
            return
        if _is_busy(self._controller.state):
            self._draft.enqueue()
            return
        self._draft.dequeue()
        self._is_sending_field = True
        try:
            await self._send(self.input.value.strip())
        finally:
            self._is_sending_field = False

    async def _send(self, text: str) -> bool:
        message_id = self._draft.start_sending(text)
        if is_stored := await self._controller.send(text, message_id=message_id):
            self._draft.remove_sent(message_id)
        return is_stored

    def _take_back(self) -> None:
        self._draft.dequeue()
        self.focus()

    def _when_turn_may_be_over(self) -> None:
        if self._draft.queued and self._controller.state.status == "idle":
            notify(self._send_queued)

    async def _send_queued(self) -> None:
        """It was written for a turn that goes well. After a stop or a failure, the user gets it back to think again."""
        state = self._controller.state
        if self._draft.queued and state.status == "idle":
            is_stored = _ended_with_an_answer(state) and await self._send(self._draft.queued)
            if not is_stored and state is self._controller.state:
                self._draft.dequeue()


def _is_busy(state: AssistantState) -> bool:
    return state.status in ("loading", "running")


def _ended_with_an_answer(state: AssistantState) -> bool:
    last = next((message for message in reversed(state.messages) if message.role != "system"), None)
    is_answer = last is None or (last.role == "assistant" and not (last.tool_calls or last.incomplete))
    return is_answer and state.error is None
