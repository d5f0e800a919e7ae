"""A page that is only data: a snapshot and some controls. It lets the actions run on CPython, behind the real gate."""

from itertools import count

from pagehand.actions import create_action_runtime
from pagehand.page.actions import page_actions
from pagehand.page.facts import Naming, Snapshot, State, Status
from pagehand.page.fields.facts import FieldFacts, Marks
from pagehand.page.refs import RefBook
from pagehand.page.steps import Page
from pagehand.page.writes.traffic import Traffic
from tests.page.controls import SITE, blank, control

_elements = count(1)


def part(role, name="", *children, **more):
    """A part that a step can be aimed at."""
    return {"role": role, "name": name, "element": next(_elements), "children": list(children)} | more


def box(role, *children, **more):
    return {"role": role, "children": list(children)} | more


def text(words):
    return [words, next(_elements)]


def row(cells, *children):
    return box("row", *children, cells=cells, holder=next(_elements))


class StillPage:
    """`then` is what the page does when it is sent an input. `details` has more facts of any control, by its name."""

    def __init__(self, *facts, ask=None, write=None, **runtime_options):
        self.facts, self.details, self.then = list(facts), {}, lambda: None
        self.url, self.is_cut, self.has_root, self.is_busy, self.cover = f"{SITE}/", False, True, False, None
        self.happenings, self.changed, self.sent, self.questions, self.looks = [], [], [], [], 0
        self.released, self.kept, self.arrived = [], "", None
        self.kept_by_name, self.labels = {}, {}
        self.answer, self._last_ref = lambda: True, 0
        self.runtime = create_action_runtime(confirm=self._confirm, **runtime_options)
        self.page = Page(self, RefBook(), Traffic(), ask, write)
        self.runtime.register(page_actions(self.page))

    def _confirm(self, request):
        self.questions.append(request)
        return self.answer()

    def call(self, name, **args):
        return self.runtime.execute(name=name, args=args)

    async def outline(self, **args):
        return (await self.call("read_page", **args)).result["outline"]

    def _parts(self, facts=None):
        found = {}
        for fact in self.facts if facts is None else facts:
            fact = fact if isinstance(fact, dict) else {"role": "generic", "name": fact[0], "element": fact[1]}
            found |= {fact.get("element") or fact.get("holder"): fact} | self._parts(fact.get("children", []))
        return found

    def _control(self, element, fact):
        name = fact.get("name", "")
        return control(**{"element": element, "role": fact["role"], "name": name} | self.details.get(name, {}))

    # The rest is the part of `Dom` that needs no browser.

    def find_root(self):
        return self.has_root

    def node(self, element):
        return element

    def borrow_focus(self):
        return lambda: None

    def navigation(self, since):
        return None

    def status(self):
        quiet = {"is_loaded": True, "seconds_open": 60, "seconds_since_change": 60}
        return blank(Status, title="Shop", url=self.url, is_busy=self.is_busy, **quiet)

    def read(self, root, resumes):
        return Snapshot([self._parts()[root]] if root else self.facts, self.is_cut)

    def identify(self, elements):
        parts = self._parts()
        return [self._control(each, parts[each]).identity if each in parts else None for each in elements]

    def seen_rows(self, rows):
        return [None] * len(rows)

    def describe(self, element):
        self.looks += 1
        return self._control(element, self._parts()[element])

    def inspect(self, element):
        is_there = element in self._parts()
        return blank(State, is_in_scope=is_there, is_rendered=is_there, face=element)

    def obstacle(self, element):
        return self.cover

    def changed_fields(self, element):
        return self.changed

    def value(self, field):
        return self._parts()[field]["value"]

    def field(self, element):
        return blank(FieldFacts, element=element, is_entry=True)

    def namings(self, fields):
        return [
            Naming(self.labels.get(field) or self._parts().get(field, {}).get("name", ""), None) for field in fields
        ]

    def marks(self, field):
        return Marks([], False)

    def places_of(self, text):
        return []

    def take_messages(self):
        return []

    def reserve_refs(self, count):
        self._last_ref += count
        return self._last_ref - count + 1

    def begin_step(self, number, element):
        self.step = number

    def tell_requests_to(self, listener):
        self.listener = listener

    def release(self, request, goes):
        self.released.append((request, goes))

    def swap_kept(self, text, name=""):
        if name:
            before, self.kept_by_name[name] = self.kept_by_name.get(name, ""), text
        else:
            before, self.kept = self.kept, text
        return before

    def arrival(self):
        return self.arrived

    def end_step(self):
        return self.happenings

    def send(self, element, input, text=""):
        self.sent.append(text)
        self.then()
