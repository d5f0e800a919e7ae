"""One message of the transcript, with the steps that it led to. A step shows what was recorded, never what was said."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pagehand.assistant import Message, Step
from pagehand.browser._ui.dom import element, icon
from pagehand.browser.panel.markdown import AllowImage
from pagehand.browser.panel.prose import Prose

UNDO_ICON = "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3"
_ICONS = {
    "running": "M12 3a9 9 0 1 0 9 9",
    "ok": "m5 12.5 4.5 4.5L19 7.5",
    "failed": "M6 6l12 12M18 6 6 18",
    "unknown": "M9 9a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.2-1.5 2.4M12 18v.01",
    "undone": UNDO_ICON,
}
_NOT_DONE_ICON = "M6 12h12"
#: Where a step's reason tells the user more than its status does, it is shown in place of that.
_SHOWN_STATUS = {("unknown", "stopped"): "stopped", ("not_run", "stale"): "stale"}


@dataclass(frozen=True)
class RowOptions:
    """How the host wants messages drawn."""

    labels: Mapping[str, str]
    allow_image: AllowImage
    render_message: Callable[[Message], Any] | None
    #: Puts a node of the host's in the light DOM, and gives the slot through which it shows.
    slot_for: Callable[[Any], Any]


def step_label(step: Step) -> str:
    """What to call a step. A call that never ran has no label, so its name is turned into words."""
    return step.label if step.label != step.name else step.name.replace("_", " ").replace("-", " ").capitalize()


class Row:
    """The nodes of one message. A reply gets its row as it starts to stream, before it has a `message`."""

    def __init__(self, role: str, options: RowOptions) -> None:
        self._options = options
        self.node = element("div", f"row {role}")
        self.message: Message | None = None
        self.prose: Prose | None = None
        self._role = role
        self._steps: Sequence[Step] = ()
        self._step_list: Any = None

    def _add_bubble(self, *content: Any, **attributes: str) -> Any:
        speaker = element("span", "unseen", f"{self._options.labels['you' if self._role == 'user' else 'assistant']}: ")
        bubble = element("div", "bubble", *content, part=f"message {self._role}-message", **attributes)
        self.node.prepend(speaker, bubble)
        return bubble

    def start_prose(self) -> Prose:
        """The row's Markdown, which is made on first use."""
        self.prose = self.prose or Prose(self._add_bubble(), self._options.allow_image)
        return self.prose

    def show(self, message: Message) -> None:
        """Show the stored message. A reply's text is drawn by the steps of `prose`."""
        self.message = message
        custom = self._options.render_message(message) if self._options.render_message else None
        if custom is not None and custom is not False:  # As from `isMine && node`.
            self.prose = None
            self.node.replaceChildren(self._options.slot_for(custom))
            return
        if message.role == "user":
            self._add_bubble(message.content, dir="auto")
        elif message.content.strip() or self.prose:
            self.start_prose().finish(message.content)
        self._note_how_it_ended(message)

    def _note_how_it_ended(self, message: Message) -> None:
        if message.refused or (message.incomplete and self.prose):
            note = self._options.labels["refused" if message.refused else "incomplete"]
            self.node.append(element("p", "aside", element("bdi", "", note)))

    def show_steps(self, steps: Sequence[Step]) -> None:
        """Bring the list of steps up to date, touching only those that changed."""
        # The card stands for a call that waits, and one that has not been reached is not a step yet.
        steps = [step for step in steps if step.status not in ("pending", "waiting")]
        if steps == self._steps or not (steps or self._steps):
            return
        if self._step_list is None:
            self._step_list = element("ul", "steps", part="steps")
            self.node.append(self._step_list)
        for index, step in enumerate(steps):
            if index >= len(self._steps):
                self._step_list.append(self._step_item(step))
            elif step != self._steps[index]:
                self._step_list.children.item(index).replaceWith(self._step_item(step))
        for _ in self._steps[len(steps) :]:
            self._step_list.lastChild.remove()
        self._steps = steps

    def _step_item(self, step: Step) -> Any:
        labels = self._options.labels
        status = _SHOWN_STATUS.get((step.status, step.reason or ""), step.status)
        word = element(
            "span", "unseen" if status in ("ok", "running") else "outcome", labels.get(f"step_{status}", status)
        )
        text = element("span", "", element("bdi", "", step_label(step)), " ", word)
        return element("li", "", icon(_ICONS.get(status, _NOT_DONE_ICON)), text, data_status=status)
