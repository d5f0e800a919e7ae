"""Tells `web/loader` when the user's keys and clicks need keeping apart from the page."""

from collections.abc import Callable

from pagehand.assistant import AssistantController
from pagehand.browser._ffi.bridge import Owner, host


def keep_hands_apart(owner: Owner, controller: AssistantController) -> None:
    """Guard the page throughout a turn, and lend the focus to each step, which may be a site's own action."""

    def is_in_turn() -> bool:
        return controller.state.status in ("running", "waiting")

    def is_in_step() -> bool:
        state = controller.state
        return state.status == "running" and any(step.status == "running" for step in state.steps)

    _hold_while(owner, controller, is_in_turn, host.guardPage)
    _hold_while(owner, controller, is_in_step, host.borrowFocus)


def _hold_while(
    owner: Owner,
    controller: AssistantController,
    is_needed: Callable[[], bool],
    begin: Callable[[], Callable[[], object]],
) -> None:
    held, is_held = Owner(), False

    def follow() -> None:
        nonlocal is_held
        if is_needed() == is_held:
            return
        if is_held := not is_held:
            held.on_free(begin())
        else:
            held.free()

    owner.on_free(held.free)
    owner.on_free(controller.subscribe(follow))
    follow()
