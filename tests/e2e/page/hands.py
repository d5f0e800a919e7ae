"""Calls a tab's page actions as a model would, through every real gate."""

import re
from pathlib import Path

from pagehand.testing import PageDriver

CLOCK = Path(__file__).with_name("clock.js").read_text("utf-8")
REGISTER = """
window.runtime?.dispose();
window.runtime = api.createActionRuntime();
runtime.register(await api.createPageActions(OPTIONS));
"""


class Hands:
    """`options` is a JavaScript expression. `told` collects all that reached the model, a card or the audit."""

    def __init__(self, tab, options="{}"):
        self.tab, self.page, self.told, self.outline = tab, tab.page, [], ""
        tab.js(REGISTER.replace("OPTIONS", options))
        self.driver = PageDriver(tab.page, "window.runtime")

    def call(self, name, args=None, confirm=True):
        """Gives the outcome: `result`, `response`, and the `question` if one was asked."""
        outcome = self.driver.call(name, args or {}, confirm=confirm, wait=False)
        self.told.append(repr(outcome))
        return outcome

    def read(self, **args):
        self.outline = self.call("read_page", args).result["outline"]
        return self.outline

    def ref(self, role, name, nth=0):
        """The ref of a control in the latest outline, which is read first if there is none."""
        return ref_in(self.outline or self.read(), role, name, nth)

    def click(self, role, name, confirm=True, nth=0, **more):
        return self.call("click", {"ref": self.ref(role, name, nth), **more}, confirm)

    def press(self, role, name, key, confirm=True):
        return self.call("press_key", {"ref": self.ref(role, name), "key": key}, confirm)

    def fill(self, values, confirm=True):
        """`values` maps each field's label to its value."""
        fields = [{"ref": self.ref(r"\w+", label), "value": value} for label, value in values.items()]
        return self.call("fill_fields", {"fields": fields}, confirm)

    def undo(self):
        return self.driver.undo_turn()


def ref_in(outline, role, name, nth=0):
    """The ref on the line with that role, which is a pattern, and that name or text."""
    name = re.escape(name)
    pattern = rf'- {role} "{name}".*?\[ref=(e\d+)\]|- {role} \[ref=(e\d+)\]: {name}$'
    found = [named or worded for named, worded in re.findall(pattern, outline, re.MULTILINE)]
    assert len(found) > nth, f"No {role} {name} in:\n{outline}"
    return found[nth]


def without_refs(outline):
    """The outline with each ref's number left out, since those depend on what ran before."""
    return re.sub(r"\[ref=e\d+\]", "[ref]", outline)
