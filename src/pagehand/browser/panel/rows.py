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
_BY_REASON = {("unknown", "stopped"): "stopped", ("not_run", "stale"): "stale"}
_NOT_DONE = "M6 12h12"


@dataclass(frozen=True)
class Look:
    """What the host chose. `place` gives the slot through which a node of the host's shows."""

    labels: Mapping[str, str]
    allow_image: AllowImage
    render_message: Callable[[Message], Any] | None
    place: Callable[[Any], Any]


def step_label(step: Step) -> str:
    """A call that never ran has only its name."""
    return step.label if step.label != step.name else step.name.replace("_", " ").replace("-", " ").capitalize()


class Row:
    def __init__(self, role: str, look: Look) -> None:
        self._look = look
        self.node = element("div", f"row {role}")
        self.message: Message | None = None
        self.prose: Prose | None = None
        self._role = role
        self._steps: Sequence[Step] = ()
        self._list: Any = None

    def _bubble(self, *content: Any, **attributes: str) -> Any:
        speaker = element("span", "unseen", f"{self._look.labels['you' if self._role == 'user' else 'assistant']}: ")
        bubble = element("div", "bubble", *content, part=f"message {self._role}-message", **attributes)
        self.node.prepend(speaker, bubble)
        return bubble

    def start_prose(self) -> Prose:
        self.prose = self.prose or Prose(self._bubble(), self._look.allow_image)
        return self.prose

    def show(self, message: Message) -> None:
        self.message = message
        custom = self._look.render_message(message) if self._look.render_message else None
        if custom is not None and custom is not False:  # As from `isMine && node`.
            self.prose = None
            self.node.replaceChildren(self._look.place(custom))
        elif message.role == "user":
            self._bubble(message.content, dir="auto")
        elif message.content.strip() or self.prose:
            self.start_prose().finish(message.content)
            if message.incomplete:
                self.node.append(element("p", "aside", element("bdi", "", self._look.labels["incomplete"])))

    def show_steps(self, steps: Sequence[Step]) -> None:
        # The card stands for a call that waits, and one that has not been reached is not a step yet.
        steps = [step for step in steps if step.status not in ("pending", "waiting")]
        if steps == self._steps or not (steps or self._steps):
            return
        if self._list is None:
            self._list = element("ul", "steps", part="steps")
            self.node.append(self._list)
        for index, step in enumerate(steps):
            if index >= len(self._steps):
                self._list.append(self._step(step))
            elif step != self._steps[index]:
                self._list.children.item(index).replaceWith(self._step(step))
        for _ in self._steps[len(steps) :]:
            self._list.lastChild.remove()
        self._steps = steps

    def _step(self, step: Step) -> Any:
        labels = self._look.labels
        status = _BY_REASON.get((step.status, step.reason or ""), step.status)
        word = element(
            "span", "unseen" if status in ("ok", "running") else "outcome", labels.get(f"step_{status}", status)
        )
        text = element("span", "", element("bdi", "", step_label(step)), " ", word)
        return element("li", "", icon(_ICONS.get(status, _NOT_DONE)), text, data_status=status)
