"""What is known of the control that a step is aimed at, and the checks that refuse a step outright."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortSignal
from pagehand.actions import ActionError
from pagehand.browser._ffi.values import camel
from pagehand.browser.page.refs import Identity
from pagehand.browser.page.script import dom
from pagehand.browser.page.waiting import until

T = TypeVar("T", "Link", "Form", "Control")

#: How long a dialog or a list that is fading out may go on covering a control.
_UNCOVERING_SECONDS = 0.5
_LONGEST_QUOTE = 120


@dataclass(frozen=True, slots=True)
class Link:
    """The link that a click would follow."""

    url: str
    is_same_origin: bool
    #: Its `href`, as the page wrote it.
    written: str
    #: Whether that is the id of an element on this page.
    has_anchor: bool
    is_download: bool


@dataclass(frozen=True, slots=True)
class Form:
    """The form around a control, as it would be submitted from there."""

    title: str
    url: str
    is_same_origin: bool
    #: As the page states it, and so empty if it states none.
    method: str
    states_action: bool
    #: The names of its attributes, and those of its submit button.
    attributes: list[str]
    #: The name of that button.
    button: str
    is_marked_search: bool
    has_query_field: bool
    #: Whether it has a `_method` field, by which servers let a GET stand for another method.
    overrides_method: bool
    has_secret: bool
    is_marked_ask: bool


@dataclass(frozen=True, slots=True)
class Control:
    """The facts about a step's target that `web/page/controls.js` gathers."""

    role: str
    name: str
    #: The text of its table row or list item or, without one, of the small box around it.
    row: str
    row_number: int
    is_in_real_row: bool
    #: The title of the dialog around it, or None if there is no dialog.
    dialog: str | None
    #: The tag, or an input's type, of the element that the browser acts on when this one is clicked.
    native_kind: str
    attributes: list[str]
    #: Its `aria-haspopup`.
    popup: str
    is_disclosure: bool
    is_field: bool
    #: Whether it has no field's role and may still hold a value, as a toggle button or the button of a list does.
    holds_choice: bool
    is_in_search: bool
    is_in_scope: bool
    is_secret: bool
    is_disabled: bool
    is_inert: bool
    is_marked_ask: bool
    submits: bool
    resets: bool
    link: Link | None
    form: Form | None

    @property
    def identity(self) -> Identity:
        """What must stay the same between reading the control and using it."""
        return Identity(self.role, self.name, self.row)

    @property
    def called(self) -> str:
        """The control, in words for a message."""
        kind = "element" if self.role == "generic" else self.role
        return f"The {kind} {quoted(self.name)}" if self.name and not self.is_secret else f"That {kind}"


def quoted(text: str, limit: int = _LONGEST_QUOTE) -> str:
    """A page's text inside one of our sentences, where it must not pass for our own words."""
    return jsondata.encode(text if len(text) <= limit else f"{text[:limit]}…")


def describe(element: Any) -> Control:
    """The facts about an element, as they are now."""
    facts = jsondata.decode(dom.describeStepTarget(element))
    facts["link"] = facts["link"] and _build(Link, facts["link"])
    facts["form"] = facts["form"] and _build(Form, facts["form"])
    return _build(Control, facts)


def _build(kind: type[T], facts: dict[str, Any]) -> T:
    return kind(**{field.name: facts[camel(field.name)] for field in fields(kind)})


def check_in_reach(control: Control) -> None:
    """Raise an ActionError if the control is one that no step may ever touch."""
    if not control.is_in_scope:
        raise ActionError("That element is out of your reach on this page", reason="off")
    if control.is_secret:
        message = f"{control.called} is private, so you cannot use it. Ask the user to do this part themselves"
        raise ActionError(message, reason="private")


def check_enabled(control: Control) -> None:
    """Raise an ActionError if the page has turned the control off."""
    if control.is_disabled:
        raise ActionError(f"{control.called} is disabled", reason="disabled")
    if control.is_inert:
        raise ActionError(f"{control.called} is inert: the page has turned off the part that it is in", reason="inert")


def check_uncovered(element: Any, control: Control) -> None:
    """Raise an ActionError if a user's pointer could not get to the control. It is scrolled clear if that helps."""
    if obstacle := dom.obstacleTo(element):
        raise ActionError(f"{control.called} {obstacle}", reason="covered")


async def wait_until_uncovered(element: Any, control: Control, signal: AbortSignal) -> None:
    """`check_uncovered`, with a moment's patience."""
    if not await until(lambda: not dom.obstacleTo(element), _UNCOVERING_SECONDS, signal):
        check_uncovered(element, control)
