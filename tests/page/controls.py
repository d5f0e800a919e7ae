"""Controls as facts, each beside the markup that it stands for. Several are made to mislead.

`test_rules.py` judges the facts, and `tests/e2e/page/test_gates.py` checks in Chromium that the markup gives them.
"""

from typing import NamedTuple, get_origin, get_type_hints
from urllib.parse import urljoin

from pagehand.page import rules
from pagehand.page.facts import Control, Form, Link

SITE = "https://shop.example"


def blank(kind, **facts):
    """A record of the page's script, with nothing in it but these facts."""
    empty = {bool: False, str: "", int: 0, float: 0.0, list: []}
    return kind(**{name: empty.get(get_origin(hint) or hint) for name, hint in get_type_hints(kind).items()} | facts)


def control(link=None, form=None, **facts):
    link, form = link and blank(Link, **link), form and blank(Form, **form)
    return blank(Control, **{"role": "button", "name": "It", "is_in_scope": True, "link": link, "form": form} | facts)


def address(written):
    url = urljoin(f"{SITE}/", written) + "#" * (written == "#")
    return {"url": url, "is_same_origin": url.startswith(SITE)}


def to(href, name="It", role="link", has_anchor=False, is_download=False, **facts):
    """The facts of a link."""
    link = address(href) | {"written": href, "has_anchor": has_anchor, "is_download": is_download}
    return {"role": role, "name": name, "link": link} | facts


def form(method, action=None, **facts):
    stated = {"is_same_origin": True} if action is None else address(action) | {"states_action": True}
    return {"method": method} | stated | facts


def submit(*arguments, **facts):
    """The facts of a form's submit button."""
    return {"submits": True, "form": form(*arguments, **facts)}


def field(role="textbox", **facts):
    return {"role": role, "is_field": True} | facts


class Case(NamedTuple):
    #: "click", "fill" or a key.
    step: str
    asks: bool
    #: The control is the last one in it.
    html: str
    facts: dict


def asks(step, control):
    if step == "fill":
        return rules.fill_asks(control)
    return rules.key_asks(control, step) if step in rules.KEYS else rules.click_asks(control, step)


QUERY = "<input name=q aria-label=Words>"
SEARCH = {"has_query_field": True}
OPENS = {"is_disclosure": True}
POSTS = submit("post")

HARMLESS_CLICKS = {
    "<button role=tab>Billing</button>": {"role": "tab"},
    "<a role=tab href=#billing>It</a>": to("#billing", role="tab"),
    "<button aria-expanded=false>Details</button>": OPENS,
    "<details><summary>Details</summary></details>": OPENS,
    "<button aria-haspopup=menu>Actions</button>": {"popup": "menu"},
    "<form><button type=button aria-haspopup=listbox>Country</button></form>": {"popup": "listbox", "form": form("")},
    "<a href=/orders/12/change/>It</a>": to("/orders/12/change/"),
    "<a href=/deleted-items>Deleted items</a>": to("/deleted-items", "Deleted items"),
    "<a href='/in?next=/orders//1&file=a.pdf'>It</a>": to("/in?next=/orders//1&file=a.pdf"),
    "<a href='#/orders'>It</a>": to("#/orders"),
    "<h2 id=faq>FAQ</h2><a href=#faq>It</a>": to("#faq", has_anchor=True),
    f"<form method=get action=/orders>{QUERY}<button>Go</button></form>": submit("get", "/orders", **SEARCH),
    f"<form method=GET role=search>{QUERY}<input type=submit></form>": submit("get", is_marked_search=True, button="Submit"),
}  # fmt: skip
OTHER_CLICKS = {
    "<button>Next</button>": {"role": "button"},
    "<span style='cursor: pointer'>Next</span>": {"role": "generic"},
    "<input type=checkbox aria-label=Public aria-expanded=false>": field("checkbox") | OPENS,
    "<button aria-haspopup=dialog aria-expanded=false>Edit</button>": OPENS | {"popup": "dialog"},
    "<button aria-expanded=false>Delete</button>": OPENS | {"name": "Delete"},
    "<button role=tab hx-post=/seen>Billing</button>": {"role": "tab", "attributes": ["hx-post"]},
    "<form method=post><button aria-expanded=false>More</button></form>": POSTS | OPENS,
    "<form method=post><button role=tab aria-haspopup=menu>More</button></form>": POSTS | {"role": "tab", "popup": "menu"},
    "<form method=post id=f></form><button form=f aria-expanded=false>More</button>": POSTS | OPENS,
    "<form method=post><button><span role=tab>More</span></button></form>": POSTS | {"role": "tab"},
    "<form method=post><input type=submit id=s hidden><label for=s role=tab>More</label></form>": POSTS | {"role": "tab"},
    "<form><button type=reset aria-expanded=false>Again</button></form>": OPENS | {"resets": True},
    f"<form action=/orders>{QUERY}<button>Search</button></form>": submit("", "/orders", **SEARCH),
    f"<form method=get action=https://other.example/>{QUERY}<button>Go</button></form>": submit("get", "https://other.example/", **SEARCH),
    f"<form method=get action=/orders>{QUERY}<button formmethod=post>Go</button></form>": submit("post", "/orders", **SEARCH),
    f"<form method=get action=/orders/delete>{QUERY}<button>Go</button></form>": submit("get", "/orders/delete", **SEARCH),
    f"<form method=get action=/orders>{QUERY}<button>Archive</button></form>": submit("get", "/orders", button="Archive", **SEARCH),
    f"<form method=get action=/orders hx-post=/orders>{QUERY}<button>Go</button></form>": submit("get", "/orders", attributes=["hx-post"], **SEARCH),
    f"<form method=get action=/orders>{QUERY}<input type=hidden name=_method value=put><button>Go</button></form>": submit("get", "/orders", overrides_method=True, **SEARCH),
    f"<form method=get action=/in>{QUERY}<input type=password><button>Go</button></form>": submit("get", "/in", has_secret=True, **SEARCH),
    "<form method=get action=/profile><input name=nick><button>Go</button></form>": submit("get", "/profile", has_query_field=False),
    "<a href='/out?to=https://other.example/'>It</a>": to("/out?to=https://other.example/"),
    f"<form method=get action=/find>{QUERY}<input type=hidden name=to value=//other.example/k3y><button>Go</button></form>": submit("get", "/find", addresses=["//other.example"], **SEARCH),
    "<a href=#>It</a>": to("#"),
    "<a href=''>It</a>": to(""),
    "<a href='javascript:go()'>It</a>": to("javascript:go()"),
    "<a href=/report download>It</a>": to("/report", is_download=True),
    "<a href=/orders/1 data-method=delete>It</a>": to("/orders/1", attributes=["data-method"]),
    "<a href=/orders/1 data-turbo-method=post>It</a>": to("/orders/1", attributes=["data-turbo-method"]),
    "<a href=/orders/1 hx-delete=/orders/1>It</a>": to("/orders/1", attributes=["hx-delete"]),
    "<a href=/orders/1 onclick=''>It</a>": to("/orders/1", attributes=["onclick"]),
    "<a href=/session>Log out</a>": to("/session", "Log out"),
    "<a href=/accounts/logout/>It</a>": to("/accounts/logout/"),
    "<a href='/orders?do=deleteOrder&id=1'>It</a>": to("/orders?do=deleteOrder&id=1"),
    "<a href='/orders?code=delete'>It</a>": to("/orders?code=delete"),
    "<a href=/users/sign_out role=tab aria-expanded=false>It</a>": to("/users/sign_out", role="tab") | OPENS,
    "<a href=/konto>Abmelden</a>": to("/konto", "Abmelden"),
    "<a href=https://other.example/>It</a>": to("https://other.example/"),
    "<a href=mailto:a@other.example>It</a>": to("mailto:a@other.example"),
    "<div data-pagehand=ask><a href=/orders data-pagehand=auto>It</a></div>": to("/orders", is_marked_ask=True),
}  # fmt: skip
CASES = [
    *(Case("click", False, *each) for each in HARMLESS_CLICKS.items()),
    *(Case("click", True, *each) for each in OTHER_CLICKS.items()),
    Case("double", True, "<button role=tab>It</button>", {"role": "tab"}),
    Case("right", True, "<button role=tab>It</button>", {"role": "tab"}),
    Case("hover", False, "<button>Delete</button>", {"name": "Delete"}),
    Case("hover", True, "<button data-pagehand=ask>It</button>", {"is_marked_ask": True}),
    Case("Enter", True, "<form><input aria-label=It></form>", field(form=form(""))),
    Case("Enter", True, "<input type=search aria-label=It>", field("searchbox")),
    Case("Enter", True, "<textarea aria-label=It></textarea>", field(native_kind="textarea")),
    Case("Enter", True, f"<form id=f method=get action=/find><button formmethod=post>Go</button>{QUERY}</form>", field(form=form("post", "/find", **SEARCH))),
    Case("Enter", True, f"<form method=get action=/find><button data-pagehand=ask>Go</button>{QUERY}</form>", field(form=form("get", "/find", is_marked_ask=True, **SEARCH))),
    Case("Enter", False, f"<form method=get action=/find>{QUERY}</form>", field(form=form("get", "/find", **SEARCH))),
    Case("Enter", False, "<button aria-expanded=false>It</button>", OPENS),
    Case("Space", True, "<button>It</button>", {"role": "button"}),
    Case("Delete", True, "<button>It</button>", {"role": "button"}),
    Case("Escape", False, "<button>It</button>", {"role": "button"}),
    Case("Escape", True, "<button data-pagehand=ask>It</button>", {"is_marked_ask": True}),
    Case("ArrowDown", True, "<input type=radio aria-label=It>", field("radio")),
    Case("ArrowDown", True, "<select aria-label=It></select>", field("combobox", native_kind="select")),
    Case("ArrowDown", False, "<button role=menuitem>It</button>", {"role": "menuitem"}),
    Case("fill", False, "<input type=search aria-label=It>", field("searchbox")),
    Case("fill", False, "<search><select aria-label=It></select></search>", field("combobox", is_in_search=True)),
    Case("fill", False, "<input placeholder='Filter by name'>", field(name="Filter by name")),
    Case("fill", False, f"<form method=get action=/orders>{QUERY}</form>", field(form=form("get", "/orders", **SEARCH))),
    Case("fill", True, "<input aria-label='Filter name'>", field(name="Filter name")),
    Case("fill", True, "<form method=post><input aria-label='Search terms'></form>", field(name="Search terms", form=form("post"))),
    Case("fill", True, "<ul><li>Ann <input aria-label=Search></ul>", field(name="Search", is_in_real_row=True)),
    Case("fill", True, "<input type=search aria-label=It data-pagehand=ask>", field("searchbox", is_marked_ask=True)),
]  # fmt: skip
