"""What the page's script reports of one field, and of whatever that has opened."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pagehand.page.facts import Element


class Language(NamedTuple):
    """How the language of a field's page writes numbers and dates. An unknown one counts as English."""

    tag: str
    decimal_mark: str
    date_order: list[str]
    #: Lists of twelve names: long and short, in this language and in English.
    month_names: list[list[str]]


class Button(NamedTuple):
    """A part of a widget that can be pressed."""

    element: Element
    name: str
    is_bare_icon: bool = False
    opens_list: bool = False


class Transfer(NamedTuple):
    """A pair of lists whose options are moved from one to the other, by the buttons between them."""

    available: Element
    chosen: Element
    buttons: list[Button]
    #: The inputs that are hiding some of the options.
    filters: list[Element]


class FieldFacts(NamedTuple):
    """What a recipe is picked by."""

    #: The control that takes the value. It may lie inside the element that was named, or stand in for it.
    element: Element
    tag: str
    type: str
    role: str
    #: Whether it is an input or a text area that holds text.
    is_entry: bool
    #: Whether its content can be edited, and whether that also takes formatting.
    is_editor: bool
    is_rich: bool
    is_code: bool
    is_toggle: bool
    is_multiple: bool
    is_readonly: bool
    is_unseen: bool
    looks_clickable: bool
    offers_list: bool
    #: Its `aria-haspopup`.
    opens: str
    members: Literal["radios", "toggles", "segments", "characters"] | None
    transfer: Transfer | None
    max_length: int | None
    #: How many one-character boxes it stands in a row of, or 0.
    character_boxes: int
    input_mode: str
    placeholder: str
    #: Its label, description and title, any of which may state a format.
    hints: str
    language: Language
    #: What the page, or else the browser, says is wrong with it.
    complaint: str


class FileField(NamedTuple):
    """A file input."""

    accept: str
    is_multiple: bool
    is_folder: bool
    is_disabled: bool
    #: Whether it is private, or off.
    is_withheld: bool
    #: Whether a press on the element that was asked about has opened its chooser.
    was_opened: bool


class Marks(NamedTuple):
    """What tells a field from others of its name."""

    #: What a redraw is likely to keep: its path in the document, and its `id` and `name` if it has them.
    signs: list[str]
    #: Whether it is in a row whose text no other row has.
    has_own_row: bool


class Option(NamedTuple):
    """One choice of a list, or one member of a group. `element` is what to press."""

    element: Element
    label: str
    is_chosen: bool
    is_disabled: bool
    #: What the form sends for it, where the markup says.
    code: str
    #: Other texts that name it, such as each line of an option that has two.
    lines: Sequence[str] = ()
    #: Whether it stands for no choice at all.
    is_blank: bool = False
    is_link: bool = False
    #: Whether it is a native list's, so that `code` is all that the form learns of it.
    is_native: bool = False
    #: How many pixels down a virtual list it lies. Such a list uses its elements again as it scrolls.
    depth: int | None = None


class Box(NamedTuple):
    """The parts of the frame that a widget draws around its control."""

    #: The input in which one types: the field itself, or one inside it.
    entry: Element | None
    #: A native list that the widget keeps for its form.
    hidden_select: Element | None
    buttons: list[Button]
    #: The cross of each chip that has one, named by the chip's text.
    removers: list[Button]


class Popup(NamedTuple):
    """A field's list."""

    #: The element in which it is drawn.
    element: Element | None
    is_open: bool
    is_multiple: bool
    is_busy: bool
    #: Whether the focus has moved into it.
    holds_focus: bool
    #: The input that filters it.
    search: Element | None
    options: list[Option]
    #: Whether it has room for options that it draws only when they are scrolled to.
    is_virtual: bool
    #: What it says when it has no options.
    message: str


class Month(NamedTuple):
    """The first month that a calendar shows."""

    heading: str
    days: list[Element]
    year_chooser: Element | None
    #: From left to right.
    arrows: list[Button]


class Picker(NamedTuple):
    """The calendar and the clock that a field has open."""

    month: Month | None
    #: The boxes for the hour, the minute and any second.
    clock: list[Element]
    #: The switch between AM and PM, named by which it shows.
    half: Button | None


class Run(NamedTuple):
    """A stretch of rich text that is marked in one way. `pagehand.rich_text.Char` says what each field means."""

    text: str
    marks: list[str]
    attributes: dict[str, str]
    is_fragile: bool


class Block(NamedTuple):
    """A paragraph of rich text, or the like. It holds no other block."""

    #: "p", "h1" to "h6", "code" or "cell".
    kind: str
    runs: list[Run]
    #: Each "blockquote", "ul" and "ol" that it is in, outermost first.
    containers: list[str]
    #: Whether it is not the first block of its list item, or of its table's row.
    is_continued: bool
    #: What Markdown cannot hold of it, such as its alignment.
    extra: str
    classes: list[str]
