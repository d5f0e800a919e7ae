"""Which steps may run without asking the user. A step asks unless a rule here knows it to be harmless.

The rules read markup, and a handler can do anything. So markup that makes a step look harmless is trusted only when
nothing else about the control says otherwise.
"""

import re
from typing import Literal, get_args
from urllib.parse import unquote_plus, urlsplit

from pagehand.page.addresses import other_site_in
from pagehand.page.consequences import has_consequences, words_of
from pagehand.page.dom import How
from pagehand.page.facts import Control, Form, Link, Value

WAYS_TO_CLICK: tuple[How, ...] = get_args(How)
#: Files are put in an input, or in the one whose chooser a press opens, or are dropped.
WayToGive = Literal["input", "chooser", "drop"]

#: Keys that only move about, unless they are pressed on a field whose value they change.
MOVING_KEYS = ("ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight", "Home", "End", "PageDown", "PageUp")
#: Keys that only leave where the focus is.
LEAVING_KEYS = ("Escape", "Tab", "Shift+Tab")
KEYS = ("Enter", "Space", *LEAVING_KEYS, *MOVING_KEYS, "Backspace", "Delete", "F2")

#: The attributes by which frameworks make an element send a request of its own, or ask before it does.
_METHOD_ATTRIBUTE = re.compile(r"[-:]method$|[-:](post|put|patch|delete)(-to)?$|confirm|^data-remote$")
_FILE_NAME = re.compile(r".+\.[A-Za-z0-9]*[A-Za-z]\w*( \(\d+\))?")
_CLICK_ATTRIBUTE = re.compile(r"click|^data-action$")
_OPENED_POPUPS = ("true", "menu", "listbox", "tree", "grid")
_TICKED_ROLES = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio")
_ROLES_CHANGED_BY_ARROWS = ("radio", "radiogroup", "slider", "spinbutton", "listbox", "option", "group", "switch")
_SEARCH_WORDS = r"(search|filter|find|suche|suchen|recherche|rechercher|filtrer|buscar|filtrar|pesquisar|cerca|zoeken)"
_SEARCH_LABEL = re.compile(rf"(quick |type to )?{_SEARCH_WORDS}\b|搜[索尋]|検索|검색|поиск|(ال|ا)?بحث\b")
#: "Filter name" is the name of a saved filter, where "Filter by name" is a filter.
_SETTING_LABEL = re.compile(
    r"\w+ (name|title|description|engine|index|settings?|keywords|titel|beschreibung|einstellungen)\b"
    r"|..(名|[标標][题題]|描述|引擎|索引|[设設][置定]|タイトル|エンジン|インデックス|条件名)"
)


def click_asks(control: Control, how: str = "click") -> bool:
    """Whether the user is asked before this click."""
    if control.is_marked_ask:
        return True
    if how != "click":
        return how != "hover"
    if control.submits:
        return not (control.form and _is_plain_search(control.form))
    if control.resets or _has_attribute(control.attributes, _METHOD_ATTRIBUTE) or has_consequences(control.name):
        return True
    if control.link and not (_stays_here(control.link) and _only_reveals(control)):
        return not _is_plain(control.link) or _has_attribute(control.attributes, _CLICK_ATTRIBUTE)
    return not _only_reveals(control)


def click_submits(control: Control, how: str) -> bool:
    """Whether the click submits the control's form."""
    return control.submits and how in ("click", "double")


def key_asks(control: Control, key: str) -> bool:
    """Whether the user is asked before this key is pressed."""
    if control.is_marked_ask:
        return True
    if key in LEAVING_KEYS:
        return False
    if key in MOVING_KEYS:
        return control.role in _ROLES_CHANGED_BY_ARROWS or control.native_kind == "select"
    if key == "Enter" and key_submits(control, key):
        return not (control.form and _is_plain_search(control.form))
    # In a field these keys may send what was typed, or choose from its list.
    return key not in ("Enter", "Space") or control.is_field or click_asks(control)


def key_submits(control: Control, key: str) -> bool:
    """Whether the key is one that submits the control's form."""
    if control.submits:
        return key in ("Enter", "Space")
    return key == "Enter" and control.is_field and control.form is not None and control.native_kind != "textarea"


def fill_asks(control: Control) -> bool:
    """Whether the user is asked before this field is filled. Only a search or filter field does not ask."""
    if control.is_marked_ask or not control.is_field or _has_attribute(control.attributes, _METHOD_ATTRIBUTE):
        return True
    if control.role == "searchbox" or control.is_in_search:
        return False
    if control.form and _is_plain_search(control.form):
        return False
    label = control.name.casefold()
    is_labelled_so = _SEARCH_LABEL.match(label) and not _SETTING_LABEL.match(label)
    is_in_record = control.is_in_real_row or (control.form is not None and control.form.method == "post")
    return not is_labelled_so or is_in_record or not (control.role == "textbox" or control.native_kind == "select")


def way_to_give_files(control: Control, value: Value) -> WayToGive | None:
    """None if filling this control gives no file. Any fill that does give one asks, whatever the site says."""
    if control.takes_files == "input" or control.takes_files == "drop":
        return control.takes_files
    # A yes to a fill must not press what a click would have to ask about in words of its own.
    leads_away = control.submits or control.resets or (control.link and not _stays_here(control.link))
    is_harmless = not (
        leads_away or _has_attribute(control.attributes, _METHOD_ATTRIBUTE) or has_consequences(control.name)
    )
    if control.takes_files == "chooser":
        return "chooser" if is_harmless else "input"
    if control.is_field or control.popup:
        return None
    if control.takes_files and is_harmless and control.role in ("button", "generic", "link", "menuitem"):
        return "chooser"
    # A drop zone may show no sign of being one.
    names = value if isinstance(value, list) else [value]
    is_files = names and all(_FILE_NAME.fullmatch(str(name)) for name in names)
    return "drop" if is_files and control.role == "generic" and not control.holds_choice else None


def _only_reveals(control: Control) -> bool:
    """Whether it is a tab, a disclosure, or the opener of a menu or a list."""
    if control.role in _TICKED_ROLES or control.native_kind in ("checkbox", "radio") or control.role == "option":
        return False
    if control.role in ("tab", "combobox") or control.popup in _OPENED_POPUPS:
        return True
    return control.is_disclosure and control.popup != "dialog"


def _stays_here(link: Link) -> bool:
    return link.written.startswith("#") or link.written in ("", "javascript:;", "javascript:void(0)")


def _is_plain(link: Link) -> bool:
    if not link.is_same_origin or link.is_download or _address_has_consequences(link.url):
        return False
    if other_site_in(link.url):
        return False
    # An anchor or a route is a place to go. Any other `#` stands in for a handler.
    return not _stays_here(link) or link.has_anchor or link.written.startswith(("#/", "#!/"))


def _is_plain_search(form: Form) -> bool:
    if form.method != "get" or not form.is_same_origin or form.overrides_method or form.has_secret:
        return False
    if form.is_marked_ask or _has_attribute(form.attributes, _METHOD_ATTRIBUTE):
        return False
    if has_consequences(form.button) and form.button != "Submit":  # That is the name of a button that states none.
        return False
    if _address_has_consequences(form.url) or other_site_in(form.url, *form.addresses):
        return False
    words = words_of(f"{form.button} {urlsplit(form.url).path}")
    is_worded_so = form.has_query_field or re.search(rf"\b{_SEARCH_WORDS}\b", words) is not None
    return form.is_marked_search or (form.states_action and is_worded_so)


def _has_attribute(names: list[str], pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.search, names))


def _address_has_consequences(url: str) -> bool:
    parts = urlsplit(url)
    return has_consequences(unquote_plus(f"{parts.path} {parts.query} {parts.fragment}"))
