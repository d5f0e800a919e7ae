"""Each piece of the client's state has one owner, and only that owner changes it."""

import ast

import pytest

from pagehand.assistant import AssistantController, ServerBackend
from tests.support.site import ROOT


def reaches_in(source):
    """Each place that assigns to an attribute of another object, or uses a private one."""
    return [
        ast.unparse(node)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute)
        and ast.unparse(node.value) != "self"
        and (isinstance(node.ctx, ast.Store) or (node.attr.startswith("_") and not node.attr.endswith("__")))
    ]


def test_no_part_reaches_into_another():
    assert reaches_in("self._a.b = c._d; self.e = self._f.g") == ["self._a.b", "c._d"]
    sources = (ROOT / "src/pagehand/assistant/client").rglob("*.py")
    assert [found for path in sources for found in reaches_in(path.read_text("utf-8"))] == []


def test_a_host_cannot_change_the_state():
    state = AssistantController(backend=ServerBackend(endpoint="/assistant", http=None)).state
    with pytest.raises(AttributeError):
        state.status = "running"
    assert state.status == "idle"
