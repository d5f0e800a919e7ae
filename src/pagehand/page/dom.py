"""The one way from Python to the page. The script gathers facts and sends events, and decides nothing.

`web/page/facts.d.ts` is written from `Script` by `python -m tests.page.declarations`, and `tsc` holds
`web/page/script.js` to it. So a method or a fact is changed here first, and the checks then say what must follow.
"""

from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeAlias

from pagehand.actions.watching.feedback import Target
from pagehand.page import facts
from pagehand.page.drag.facts import Contents, Item, Movable, Zone
from pagehand.page.facts import Element
from pagehand.page.fields.facts import Block, Box, FieldFacts, FileField, Marks, Option, Picker, Popup
from pagehand.page.grid_facts import CellState, DrawnGrid, SeenRow
from pagehand.page.table_facts import DrawnTable, NearbyControl, TableAddress

How: TypeAlias = Literal["click", "double", "right", "hover"]
Direction: TypeAlias = Literal["down", "up", "bottom", "top", "right", "left"]
#: What a user can do to an element. `INPUTS` in `web/page/script.js` says which events each is made of.
Input: TypeAlias = (
    How
    | Literal["open_chooser", "cancel_chooser"]
    | Literal["unhover", "press", "double_press", "press_beside", "uncheck", "focus", "blur", "change"]
    | Literal["press_key", "key", "type_key", "replace", "select_all", "undo", "redo", "set_code"]
)


class Script(Protocol):
    """What `web/page` does. Every method keeps to the site's `root`, `private` and `off`."""

    def status(self) -> facts.Status: ...

    def read(self, root: Element | None, resumes: bool) -> facts.Snapshot | None:
        """Read the page, or one element, for a while. Until it gives a snapshot, call it again with `resumes`."""

    def identify(self, elements: list[Element]) -> list[facts.Identity | None]:
        """What each element is now, or None if it has left the page."""

    def controls(self) -> list[facts.Named]: ...
    def places_of(self, text: str) -> list[facts.Text]:
        """The innermost elements in which a person sees this text, in any case, each with all of its own."""

    def describe(self, element: Element) -> facts.Control: ...
    def inspect(self, element: Element) -> facts.State: ...

    def obstacle(self, element: Element) -> facts.Obstacle | None:
        """The element is first scrolled clear, if that helps."""

    def changed_fields(self, element: Element) -> list[facts.ChangedField]:
        """Those of the element's form or, without one, of its dialog."""

    def namings(self, fields: list[Element]) -> list[facts.Naming]: ...

    def take_messages(self) -> list[str]:
        """What live regions, such as toasts, have said since this was last called."""

    def reserve_refs(self, count: int) -> int:
        """The first of so many numbers that no other page of the site has used."""

    def begin_step(self, number: int, element: Element | None) -> None:
        """Watch what the page does from now until `end_step`, also in the element's frame."""

    def end_step(self) -> list[facts.Happening]: ...

    def release(self, request: int, goes: bool) -> None:
        """Send a request that was held, or fail it."""

    def swap_kept(self, text: str, name: str = "") -> str:
        """Keep a text for the tab's next page, and give the one that was kept under that name before."""

    def arrival(self) -> facts.Arrival | None:
        """None if the page came by a reload, or by Back."""

    def send(self, element: Element, input: Input, text: str = "") -> None: ...

    def scroll(self, element: Element | None, to: Direction | Literal["first option", "next options"]) -> bool:
        """Scroll the list around an element, a field's own list, or else the page. Gives whether it moved."""

    def movable(self, element: Element) -> Movable: ...
    def drop_zone(self, element: Element) -> Zone: ...
    def contents(self, zone: Element, item: Element) -> Contents: ...

    def items_in(self, holder: Element, like: Element) -> list[Item]:
        """Those of its children that are of one kind with `like`, as they are seen or, during a drag, in the markup."""

    def grab(self, grip: Element, item: Element) -> tuple[float, float]:
        """Press the button, and hold it until `let_go`. Gives how far the item's middle is from the pointer."""

    def nudge(self, across: float, down: float) -> None: ...

    def carry(self, element: Element, across: float, down: float) -> bool:
        """Move to a spot that is given as shares of the element's size. Gives False if the pointer cannot get there."""

    def let_go(self, drops: bool) -> None: ...

    def find_table(self, element: Element) -> Element | None:
        """The table, the grid or the list of like cards that the element is, is in, or holds."""

    def address_of_table(self, table: Element) -> TableAddress: ...
    def table_at(self, selector: str, place: int, is_aside: bool) -> Element | None: ...

    def read_table(self, table: Element, resumes: bool) -> DrawnTable | None:
        """It is called again and again, as `read` is."""

    def scroll_table(self, table: Element, x: float, y: float) -> None: ...
    def controls_around(self, table: Element) -> list[NearbyControl]: ...
    def grids(self) -> list[Element]: ...
    def grid(self, grid: Element) -> DrawnGrid: ...
    def seen_rows(self, rows: list[Element]) -> list[SeenRow | None]: ...
    def cell_state(self, cell: Element, heading: Element) -> CellState: ...

    def open_aside(self, url: str | None) -> None:
        """Load a page of the site, without its scripts, in a frame that the user does not see. None closes that."""

    def aside_state(self) -> Literal["loading", "loaded", "failed"]: ...
    def field(self, element: Element) -> FieldFacts: ...

    def value(self, field: Element) -> facts.Value:
        """What a person sees in it. For one radio button, one segment or one list of two, that is the whole field's."""

    def options(self, field: Element) -> list[Option]:
        """Those of a native list, or the radio buttons, checkboxes, segments or boxes of a group."""

    def marks(self, field: Element) -> Marks: ...

    def would_send(self, pressed: Element, field: Element) -> bool:
        """Whether the field is among those that this button or form would save, if it saves any."""

    def file_field(self, element: Element) -> FileField | None:
        """The file input that the element is, stands in for, or has opened the chooser of."""

    def choose_files(self, element: Element, earlier: int | None) -> int:
        """Put the held files in that input, or else those that it had. Gives what to pass as `earlier` to undo this."""

    def drop_files(self, element: Element) -> bool:
        """Drop the held files on it. Gives whether the page's script has looked at them."""

    def previews(self, element: Element) -> list[str]:
        """A mark for each picture in the element's document that was made there, as a file's preview is."""

    def box(self, field: Element) -> Box: ...

    def expect_popup(self, field: Element) -> None:
        """Note what is drawn before the field is opened, so that its popup can be told from the rest of the page."""

    def popup(self, field: Element) -> Popup: ...
    def picker(self, field: Element) -> Picker: ...

    def choose(self, select: Element, options: list[Element]) -> None:
        """Select exactly these options of a native list, and tell the page."""

    def press_track(self, thumb: Element, fraction: float) -> None:
        """Press a slider's track, at a fraction of its length. Does nothing where that could move another thumb."""

    def document(self, editor: Element) -> list[Block]:
        """What a rich-text editor holds. Any other element has no blocks."""

    def select(self, editor: Element, start: tuple[int, int], end: tuple[int, int]) -> None:
        """Each end is a block's position, and a count of its characters."""

    def edit(self, editor: Element, text: str, html: str) -> bool:
        """Paste over the selection or, with no text, erase it. Gives whether the editor's own script took charge."""

    def copy_editor(self, editor: Element) -> Element:
        """A copy of its nodes, kept off the page."""

    def mend_spaces(self, editor: Element, copy: Element) -> bool:
        """Let each space break again that did so in the copy. Gives whether any did not."""

    def restore_editor(self, editor: Element, copy: Element) -> None: ...
    def set_user_edits(self, field: Element, count: int) -> None: ...


class RequestListener(Protocol):
    """What the script calls, at once, when a step sets off a request and when that ends."""

    def on_request(self, request: facts.Request) -> facts.Verdict: ...
    def on_ending(self, ending: facts.Ending) -> None: ...


class Dom(Script, Protocol):
    """The script, and the few things that take or give the browser's own objects."""

    def find_root(self) -> bool:
        """Look up the site's `root` anew. Gives False if it is not on the page."""

    def find(self, target: Target) -> Element | None:
        """The element on the page that a site's element, selector or function names."""

    def node(self, element: Element) -> Any:
        """The element itself, for the site's code and for feedback."""

    def tell_requests_to(self, listener: RequestListener) -> None:
        """Those of the steps that begin from now on."""

    def on_press(self, fields: list[Element], listener: Callable[[Element], None]) -> None:
        """Tell the page's one listener of each button that is pressed and each form that is submitted around these."""

    def hold_file(self, name: str, media_type: str, content: bytes) -> None:
        """Add a file to those that `choose_files` or `drop_files` hands over next."""

    def point_at(self, locate: Callable[[], Element | None], name: str, text: str) -> None:
        """Leave a ring and these words on a control. `locate` finds it again if the page draws it anew."""

    async def load_part(self, name: str) -> None:
        """Fetch Python that only some pages need, such as "rich_text"."""

    def borrow_focus(self) -> Callable[[], object]:
        """Take the focus for a step. The user's keys still go where they left it. Gives what hands it back."""

    def navigation(self, since: float) -> Literal["under way", "given up"] | None:
        """Whether another page is on its way, or was asked for after that reading of `monotonic` and never came."""
