"""One message of the transcript, with the reasoning before it and the steps that it led to."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pagehand.assistant import Message, Step
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ui.dom import element, icon
from pagehand.browser._ui.labels import captioned
from pagehand.browser.panel.attachments import sent_files
from pagehand.browser.panel.controls import aside
from pagehand.browser.panel.labels import say_undone
from pagehand.browser.panel.markdown.prose import Prose
from pagehand.browser.panel.options import DrawingOptions
from pagehand.browser.panel.transcript.reply_tools import ReplyTools
from pagehand.browser.panel.transcript.steps import UNDO_ICON, StepItem, step_label
from pagehand.messages import current_language, gettext


class Row:
    """The nodes of one message. A reply gets its row as it starts to stream, before it has a `message`."""

    def __init__(self, parent: Owner, role: str, options: DrawingOptions) -> None:
        self.owner, self._role, self._options = Owner(parent), role, options
        self.node = element("div", f"row {role}")
        self.message: Message | None = None
        self.prose: Prose | None = None
        self._bubble: Any = None
        self._reasoning: Any = None
        self._steps: list[StepItem] = []
        self._step_list: Any = None
        self.owner.on_free(self.node.remove)

    def add_reasoning(self, text: str) -> None:
        """Add to the model's reasoning, which is folded, and stays plain text."""
        if self._reasoning is None:
            self._reasoning = element("p", dir="auto")
            heading = element("summary", "", self._options.labels["reasoning"])
            self.node.prepend(element("details", "reasoning", heading, self._reasoning, part="reasoning"))
        self._reasoning.append(text)

    def start_prose(self) -> Prose:
        """The row's Markdown, which is made on first use."""
        self.prose = self.prose or Prose(self._add_bubble(), self._options.allow_image)
        return self.prose

    def show(self, message: Message) -> None:
        """Show the stored message. A reply's text is drawn by the steps of `prose`."""
        self.message = message
        if message.is_notice:
            self.node.append(aside(message.content))
            return
        if (view := self._options.render_message(message)) is not None:
            self.prose = None
            self.node.replaceChildren(self._options.slot_for(view, self.owner))
            return
        if message.reasoning and (self._reasoning is None or self._reasoning.textContent != message.reasoning):
            self.add_reasoning("")
            self._reasoning.textContent = message.reasoning
        if message.role == "user":
            self._add_bubble(message.content, dir="auto").hidden = not message.content.strip()
            if message.attachments:
                self.node.append(sent_files(message.attachments, self._options.labels))
                self.node.append(*self._options.tables.of_files(self.owner, message.attachments))
        elif message.content.strip() or self.prose:
            self.start_prose().finish(message.content)
        if message.refused or (message.incomplete and self.prose):
            self.node.append(aside(self._options.labels["refused" if message.refused else "incomplete"]))

    def show_undo(self, note: Message, steps: Sequence[Step]) -> None:
        """Show the record's note that the user has undone these steps, or has tried to."""
        self.message, self.node.ariaLive = note, "off"  # The status below the messages announces it.
        words = say_undone(self._options.labels, len(note.undone)) if note.undone else gettext("This was not undone.")
        names = element("ul", "", *(element("li", "", element("bdi", "", step_label(step))) for step in steps))
        text = element("div", "", element("bdi", "", words), names if steps else None)
        self.node.append(element("div", "aside undone", icon(UNDO_ICON), text, part="undone"))

    def finish(self, tools: ReplyTools) -> None:
        """Call this once all of a stored message's text is drawn. Its nodes then stay as they are."""
        if self.prose and self.message:
            self.prose = None
            tools.add_to(self._bubble, self.message, self.owner)

    def show_steps(self, steps: Sequence[Step]) -> None:
        """Bring the list of steps up to date."""
        # The card stands for a call that waits, and one that has not been reached is not a step yet.
        steps = [step for step in steps if step.status not in ("pending", "waiting")]
        while len(self._steps) > len(steps):
            self._steps.pop().owner.free()
        while len(self._steps) < len(steps):
            if self._step_list is None:
                self._step_list = element("ul", "steps", part="steps")
                self.node.append(self._step_list)
            self._steps.append(item := StepItem(self.owner, self._options))
            self._step_list.append(item.node)
        for item, step, following in zip(self._steps, steps, [*steps[1:], None], strict=False):
            # One no covers all the calls of its card, and its reason is shown once, below the last of them.
            is_repeated = step.user_reason and following and following.user_reason == step.user_reason
            item.show(replace(step, user_reason=None) if is_repeated else step)

    def _add_bubble(self, *content: Any, **attributes: str) -> Any:
        speaker = element(
            "span", "unseen", captioned(self._options.labels["you" if self._role == "user" else "assistant"])
        )
        attributes["lang"] = current_language().tag  # The conversation is in the page's language, even if we are not.
        self._bubble = element("div", "bubble", *content, part=f"message {self._role}-message", **attributes)
        self.node.append(speaker, self._bubble)
        return self._bubble
