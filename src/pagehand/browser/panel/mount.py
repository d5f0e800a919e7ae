"""Puts the panel, or one part of it, in a page, and draws it at most once a frame."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from typing import Any, Literal, get_args

from pagehand._shared.checks import check_function
from pagehand.actions.watching.feedback import Target
from pagehand.assistant import AssistantController, Message, Question, Step
from pagehand.browser._ffi import bridge
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.values import or_none
from pagehand.browser._ui.dom import element, once_a_frame, shadow_host
from pagehand.browser._ui.geometry import require_element
from pagehand.browser._ui.labels import merge_labels
from pagehand.browser.panel.attachments import download_on_click
from pagehand.browser.panel.composer.shortcut import SHORTCUT, check_shortcut, offer_shortcut
from pagehand.browser.panel.composer.view import Composer
from pagehand.browser.panel.connection.create import create_assistant, memory_of
from pagehand.browser.panel.controls import ignore_repeated_presses
from pagehand.browser.panel.hands import keep_hands_apart
from pagehand.browser.panel.labels import LABELS
from pagehand.browser.panel.markdown.tree import AllowImage
from pagehand.browser.panel.options import DrawingOptions
from pagehand.browser.panel.question_ring import ring_targets_of_questions
from pagehand.browser.panel.surface.view import Surface
from pagehand.browser.panel.table_drawer import TableDrawer
from pagehand.browser.panel.transcript.scrolling import FollowOutput
from pagehand.browser.panel.transcript.view import Transcript

logger = logging.getLogger("pagehand")

Part = Literal["panel", "surface", "messages", "composer"]

#: How many messages a panel opens with, and fetches each time that the reader scrolls to the top.
PAGE_SIZE = 50

_STYLESHEETS = ("theme", "controls", "values", "question", "forms", "shell", "panel", "transcript", "markdown", "cards")
_slot_numbers = count()


class Panel:
    """A chat panel on the page, as `mount_assistant` gives it. `element` is its `<pagehand-assistant>`."""

    def __init__(self, controller: AssistantController, element: Any, owner: Owner) -> None:
        self.controller, self.element, self._owner = controller, element, owner

    def dispose(self) -> None:
        """Take it off the page. A turn that is under way is left for the next panel to carry on."""
        self._owner.free()


def mount_assistant(
    container: Target,
    *,
    controller: AssistantController | None = None,
    part: Part = "panel",
    labels: Mapping[str, str] | None = None,
    follow_output: FollowOutput = "when-at-bottom",
    render_message: Callable[[Message], Any] | None = None,
    render_step: Callable[[Step], Any] | None = None,
    render_card: Callable[[Question], Any] | None = None,
    allow_image: AllowImage = None,
    empty_state: Any = None,
    header: Any = None,
    composer: Any = None,
    attachments: bool = True,
    shortcut: str = SHORTCUT,
    **connection: Any,
) -> Panel:
    """Draw the chat panel, or one `part` of it, in `container`.

    `connection` is what `create_assistant` takes; or give a `controller` that several parts share. `empty_state`,
    `header` and `composer` take an element or text. `shortcut` is the keys that reach the text field, or "".
    """
    parent, words = require_element(container), merge_labels(LABELS, labels)
    _check_choice(part, get_args(Part), "part")
    _check_choice(follow_output, get_args(FollowOutput), "The way to follow output")
    check_function(render_message, "The message renderer")
    check_function(render_step, "The step renderer")
    check_function(render_card, "The card renderer")
    check_function(allow_image, "The image check")
    check_shortcut(shortcut)
    if controller and connection:
        raise TypeError(f"Give either a controller or {next(iter(connection))}, since the controller has its own")

    # If anything below raises, leaving this block frees all that was made so far.
    with Owner() as until_mounted:
        owner = Owner(until_mounted)
        if controller is None:
            controller = create_assistant(**{"page_size": PAGE_SIZE, **connection})
            owner.on_free(controller.dispose)
        host = shadow_host("pagehand-assistant", owner, *_STYLESHEETS)
        slot = partial(_slot, host)
        memory, redraw = memory_of(controller), once_a_frame(owner, lambda: [view.draw() for view in views])

        entry = transcript = None
        if part in ("panel", "composer"):
            entry = Composer(owner, controller, words, memory, slot("composer", composer))
            if attachments:
                entry.files.offer(host)
        if part in ("panel", "messages"):
            options = DrawingOptions(
                labels=words,
                allow_image=_optional_hook(allow_image),
                tables=TableDrawer(controller, words, redraw),
                render_message=_optional_hook(render_message),
                render_step=_optional_hook(render_step),
                render_card=_optional_hook(render_card),
                slot_for=partial(_slot_until_freed, host),
            )
            transcript = Transcript(
                owner,
                controller,
                options,
                follow_output=follow_output,
                empty_state=slot("empty", empty_state, element("bdi", "", words["empty_state"])),
                redraw=redraw,
                refocus=entry.focus if entry else None,
            )
        views = [view for view in (transcript, entry) if view]
        nodes = [view.node for view in views] or [element("slot")]
        if part in ("panel", "surface"):
            nodes = [Surface(owner, controller, words, memory, slot("header", header, words["assistant"]), *nodes).node]
        host.shadowRoot.append(*nodes)
        ignore_repeated_presses(owner, host.shadowRoot)
        download_on_click(owner, controller, host.shadowRoot)
        parent.append(host)
        owner.on_free(bridge.host.liftAboveModals(host))
        keep_hands_apart(owner, controller)
        if entry and shortcut:
            offer_shortcut(owner, host, entry.input, shortcut, words)
        if transcript:
            ring_targets_of_questions(owner, controller)
        if part != "composer":
            owner.on_free(bridge.host.explainOnCrash(host, words["crashed"], words["reload"]))

        redraw()
        owner.on_free(controller.subscribe(redraw))
        # Reading the conversation again as the new user takes the last one's messages off the screen.
        owner.on_free(memory.observe_user(lambda is_another: controller.open() if is_another else None))
        owner.move_to(None)
    return Panel(controller, host, owner)


def _slot(host: Any, name: str, content: Any, *fallback: Any) -> Any:
    """A slot that shows the host's `content`, which stays in the light DOM so that the host's styles reach it."""
    if content is not None:
        host.append(element("div", "", content, slot=name))
    return element("slot", "", *fallback, name=name)


def _check_choice(value: object, allowed: tuple[str, ...], subject: str) -> None:
    if value not in allowed:
        raise ValueError(f"{subject} must be one of {', '.join(allowed)}, not {value!r}")


def _slot_until_freed(host: Any, content: Any, owner: Owner) -> Any:
    slot = _slot(host, f"m{next(_slot_numbers)}", content)
    owner.on_free(host.lastChild.remove)
    return slot


def _optional_hook(hook: Callable[[Any], Any] | None) -> Callable[[Any], Any]:
    """Wrap a host's hook. It gives None if there is none, it raises, or it gives false, as `isMine && node` may."""

    def call(argument: Any) -> Any:
        try:
            given = or_none(hook(argument)) if hook else None
        except Exception:
            logger.exception("A panel hook raised")
            return None
        return None if given is False else given

    return call
