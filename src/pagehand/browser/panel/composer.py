"""Where the user types. The text stays until the message is stored, and keys never reach the host's shortcuts."""

from collections.abc import Mapping
from typing import Any

import js

from pagehand.assistant import AssistantController
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import button, element, icon, stop_propagation
from pagehand.browser.panel.draft import Draft
from pagehand.browser.panel.labels import fill
from pagehand.browser.panel.memory import TabMemory

# Safari ends a composition before the Enter that confirmed it, and marks that Enter only with this code.
_COMPOSING_KEY_CODE = 229


class Composer:
    """The text field with Send and Stop, the token count, and `extra`, a node of the host's that stands above them."""

    def __init__(
        self, owner: Owner, controller: AssistantController, labels: Mapping[str, str], memory: TabMemory, extra: Any
    ) -> None:
        self._controller, self._labels = controller, labels
        prompt = labels["placeholder"]
        self._input = element(
            "textarea", rows="1", placeholder=prompt, aria_label=prompt, enterkeyhint="send", part="input"
        )
        self._send = button("primary round", icon("M12 19V5m-6 6 6-6 6 6"), aria_label=labels["send"], part="send")
        self._stop = button("secondary round halt", icon("M8 8h8v8H8z"), aria_label=labels["stop"], hidden="")
        self._usage = element("p", "usage", element("bdi"), part="usage", hidden="")
        field = element("div", "field", self._input, self._stop, self._send)
        self.node = element("div", "composer", extra, field, self._usage, part="composer")
        self._shown: object = None
        self._draft = Draft(owner, self._input, memory, on_change=self._draw_controls)

        stop_propagation(owner, field, "keydown", "keyup", "keypress", "beforeinput", "input", "paste")
        owner.listen(self._input, "keydown", self._on_key)
        owner.listen(self._send, "click", lambda _: self._submit())
        owner.listen(self._stop, "click", lambda _: controller.stop())

    def focus(self) -> None:
        """Put the caret in the text field."""
        self._input.focus()

    def draw(self) -> None:
        """Bring it up to date."""
        self._draft.remove_if_among(self._controller.state.messages)
        self._draw_controls()

    def _draw_controls(self) -> None:
        state = self._controller.state
        shown = state.status, bool(self._input.value.strip()), state.usage.input_tokens, state.usage.output_tokens
        if shown != self._shown:
            self._shown = status, has_text, tokens_in, tokens_out = shown
            if status not in ("running", "waiting") and self._stop.matches(":focus"):
                self.focus()
            self._stop.hidden = status not in ("running", "waiting")
            self._send.hidden, self._send.disabled = status == "running", not has_text or status == "loading"
            self._input.dir = "auto" if has_text else ""  # An empty field would otherwise turn left to right.
            self._show_usage(tokens_in, tokens_out)

    def _show_usage(self, tokens_in: int, tokens_out: int) -> None:
        self._usage.hidden = not (tokens_in or tokens_out)
        if tokens_in or tokens_out:
            number = js.Intl.NumberFormat.new().format
            text = fill(self._labels["usage"], input=number(tokens_in), output=number(tokens_out))
            self._usage.firstChild.textContent = text

    def _on_key(self, event: Any) -> Any:
        if event.key != "Enter" or event.shiftKey or event.isComposing or event.keyCode == _COMPOSING_KEY_CODE:
            return None
        event.preventDefault()
        return self._submit()

    async def _submit(self) -> None:
        self.focus()
        if self._controller.state.status in ("loading", "running") or not self._input.value.strip():
            return
        text, message_id = self._draft.start_sending()
        if await self._controller.send(text, message_id=message_id):
            self._draft.remove_sent(message_id)
