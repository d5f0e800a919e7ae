"""While the user is asked about a step, a ring on the page shows which controls it would work."""

import js

from pagehand.assistant import AssistantController
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.attention import Attention, targets_of_call
from pagehand.browser._ui.geometry import Box, Tracked, around
from pagehand.browser._ui.overlay import Overlay


def ring_targets_of_questions(owner: Owner, controller: AssistantController) -> None:
    """Follow the controller's questions until `owner` is freed."""
    ring, asked = Owner(), None

    def follow() -> None:
        nonlocal asked
        question = next((each for each in controller.state.questions if each.kind == "confirmation"), None)
        if question is not asked:
            asked = question
            ring.free()
            if question and (targets := targets_of_call(question.name, question.args)):
                _draw_ring(ring, targets)

    owner.on_free(ring.free)
    owner.on_free(controller.subscribe(follow))
    follow()


def _draw_ring(owner: Owner, targets: list[Tracked]) -> None:
    def draw() -> None:
        boxes = [box for target in targets if (box := target.visible_box()) and not _is_under_window(box)]
        overlay.place("ring", around(boxes) if boxes else None)

    overlay, attention = Overlay(draw, stop=lambda: None, tag="pagehand-ring"), Attention()
    owner.on_free(overlay.close)
    owner.on_free(attention.give_to)
    attention.give_to(*targets)


def _is_under_window(box: Box) -> bool:
    """The ring is drawn above the launcher's window, and must not seem to be about what that shows."""
    hit = or_none(js.document.elementFromPoint((box.left + box.right) / 2, box.middle))
    return hit is not None and or_none(hit.closest("pagehand-launcher")) is not None
