"""What the page's script reports of the page and its controls. A secret's value is in no snapshot and no change."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, NewType, Required, TypeAlias, TypedDict

#: The number by which an element is known. Python so holds no proxy, and keeps no removed element alive.
Element = NewType("Element", int)
#: What a person would say: text, a number, yes or no, or the labels of a whole selection.
Value: TypeAlias = str | int | float | bool | list[str] | None
#: A run of text, with the element that holds it. It arrives as a list.
Text: TypeAlias = tuple[str, Element]


class Part(TypedDict, total=False):
    """An element that means something to a reader. A page may have very many, so these stay as they were parsed."""

    role: Required[str]
    name: str
    #: It has this if a step can be aimed at it, and `holder` if it is only text as far as its markup tells.
    element: Element
    holder: Element
    states: list[str]
    value: Value
    #: Those of a native list.
    options: list[str]
    #: The text of each cell of a row.
    cells: list[str]
    children: list["Part | Text"]


Fact: TypeAlias = Part | Text


class Snapshot(NamedTuple):
    """What a person can see of the page, or of one element."""

    facts: list[Fact]
    #: Whether it was too large or too deep to be read whole.
    is_cut: bool


class Status(NamedTuple):
    """The page as a whole, at this moment."""

    title: str
    url: str
    is_loaded: bool
    seconds_open: float
    seconds_since_change: float
    #: Whether something is sliding or fading in or out.
    is_animating: bool
    #: Whether the present step still waits for a request, a timer or a frame that it set off.
    is_busy: bool
    #: The same, without the moment that a page is given to begin one.
    is_waiting: bool
    #: Whether the step has altered a field of a form that posts, which the page may then save by itself.
    has_edited_form: bool
    has_happenings: bool
    focus: Element | None


class Happening(NamedTuple):
    """Something that a step set off, and that leaves no trace in the document."""

    kind: Literal["alert", "confirm", "prompt", "tab", "download", "chooser", "submit", "invalid", "left"]
    #: What the browser said, and the label of the field that it said this of.
    text: str = ""
    label: str = ""
    #: Whether the user agreed, or the tab opened, where that is known.
    went_ahead: bool | None = None


class Request(NamedTuple):
    """A request that a step has set off, and that has not left yet."""

    number: int
    step: int
    kind: Literal["fetch", "xhr", "beacon", "socket", "form"]
    #: "SEND" for a socket's frame.
    method: str
    url: str
    is_same_origin: bool
    #: False if the step is only presumed to be its cause.
    is_sure: bool
    #: "" unless it is text, and not very long.
    body: str
    #: The names of those that the page has set.
    headers: Sequence[str] = ()
    #: Whether it does so even to another origin.
    sends_cookies: bool = False
    can_wait: bool = True


#: "go" sends a request and follows it to its end, and "ignore" only sends it.
Verdict: TypeAlias = Literal["go", "ignore", "hold", "fail"]


class Ending(NamedTuple):
    """How a request ended. "sent" is for one whose answer the browser does not show."""

    number: int
    status: int | Literal["sent", "cancelled", "network error"]


class Arrival(NamedTuple):
    """The answer that this page came in."""

    #: 0 in a browser that does not say.
    status: int
    #: In seconds since 1970.
    asked_at: float


class Identity(NamedTuple):
    """What makes a control the one that was meant."""

    role: str
    name: str
    #: The text of its table row or list item or, without one, of the small box around it.
    row: str


class Named(NamedTuple):
    """A control that is shown, as a search by name sees it."""

    element: Element
    role: str
    name: str
    is_in_dialog: bool
    takes_files: bool = False


class Link(NamedTuple):
    """The link that a click would follow."""

    url: str
    is_same_origin: bool
    #: Its `href`, as the page wrote it.
    written: str
    #: Whether that is the id of an element on this page.
    has_anchor: bool
    is_download: bool


class Form(NamedTuple):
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
    #: The values of its fields that are addresses, each as far as its host.
    addresses: list[str]
    #: Whether it has a `_method` field, by which servers let a GET stand for another method.
    overrides_method: bool
    has_secret: bool
    is_marked_ask: bool


class Control(NamedTuple):
    """All that the rules and the card need to know of a step's target."""

    element: Element
    role: str
    name: str
    #: As in `Identity`, with the element that has this text.
    row: str
    row_element: Element | None
    is_in_real_row: bool
    #: The title of the dialog around it, or None if there is no dialog.
    dialog: str | None
    #: The tag, or an input's type, of the element that the browser acts on when this one is clicked.
    native_kind: str
    attributes: list[str]
    #: Its `aria-haspopup`.
    popup: str
    #: The one field that it labels or holds, or else itself.
    field: Element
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
    #: It is or holds a file input; it opens the chooser of one; it asks for a drop; or only its name speaks of files.
    takes_files: Literal["input", "chooser", "drop", "by its name", ""] = ""

    @property
    def identity(self) -> Identity:
        return Identity(self.role, self.name, self.row)


class State(NamedTuple):
    """What is cheap to learn of any element, and so can be watched."""

    tag: str
    #: Whether it is still on the page, and not in a part that is out of reach.
    is_in_scope: bool
    is_rendered: bool
    is_disabled: bool
    is_readonly: bool
    is_expanded: bool
    is_half_checked: bool
    has_focus: bool
    #: Whether a script keeps data of its own on it, as frameworks do on the fields that they control.
    is_script_controlled: bool
    #: What a user sees and presses as this control: itself, or the label or box that stands in for a hidden one.
    face: Element
    #: How often the user has typed in it since we last filled it.
    user_edits: int
    #: What a native field holds, or a spin button shows.
    text: str
    #: The range and the state of a slider, a spin button or a segment of a date.
    least: float | None
    most: float | None
    step: float | None
    now: float | None
    spoken: str


class Obstacle(NamedTuple):
    """Why a user's pointer cannot get to a control."""

    kind: Literal["not shown", "hidden", "dialog", "element"]
    #: What the dialog or the element says.
    name: str = ""
    #: Whether it may be only the suggestions of the text field that has the focus.
    may_be_suggestions: bool = False


class ChangedField(NamedTuple):
    """A field that differs from how the page came. A secret one has no values. Radio buttons are one field."""

    element: Element
    is_secret: bool = False
    before: Value = None
    after: Value = None
    #: For a checkbox that was, or is, neither on nor off.
    was_mixed: bool = False
    is_mixed: bool = False
    #: Whether a person cannot see it, and the widget that stands in for it if one is known to.
    is_unseen: bool = False
    shown_by: Element | None = None


class Holder(NamedTuple):
    """The row, or the box among like boxes, that a field is in."""

    element: Element
    #: Its heading or else its texts, without its labels, its buttons and the values of its fields.
    cells: list[str]
    #: How many of the first cells some other row has too.
    shared_cells: int
    #: Whether a row next to it has a field of the same label.
    is_one_of_many: bool
    #: Its place among the rows, from 1, and the name of their table or group.
    position: int
    section: str


class Naming(NamedTuple):
    """What a card can call a field. A radio button has the label of its group."""

    label: str
    record: Holder | None
