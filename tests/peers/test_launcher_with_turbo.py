"""The launcher on a site whose pages Turbo replaces, with the script tag in the head or in the body."""

import pytest
from playwright.sync_api import expect

from pagehand.testing import ScriptedModel
from tests.e2e.launcher.conftest import model, shop  # noqa: F401
from tests.e2e.launcher.site import ACTIONS, tag

pytestmark = pytest.mark.peers
call = ScriptedModel.call


@pytest.mark.parametrize("place", ["head", "body"])
def test_a_turn_crosses_a_turbo_visit_in_one_interpreter(npm_peers, shop, model, new_tab, place):  # noqa: F811
    shop.file("turbo.js", (npm_peers / "node_modules/@hotwired/turbo/dist/turbo.es2017-umd.js").read_text("utf-8"))
    parts = {"head": '<script src="/turbo.js"></script>', "body": ""}
    parts[place] += tag()
    leaving = 'addEventListener("turbo:before-render", unregister, {once: true});'
    second = shop.page(**parts, script='pagehand.register([{name: "late", run: () => "here"}])', heading="Second")
    model.replies += [call("go", to=second), call("late"), "Found it."]
    visitor = shop.open(new_tab(), shop.page(**parts, script=ACTIONS + leaving)).open()
    visitor.js("window.sameDocument = true")
    visitor.ask("Go")
    visitor.answered("Found it.")
    assert [tool.name for tool in model.requests[1].tools] == ["late", "ask_user"]
    assert visitor.js("return sameDocument")
    expect(visitor.host).to_have_count(1)
    expect(visitor.root).to_have_count(1)
    # Turbo's own progress bar uses an inline style, which the policy refuses.
    assert all("inline style" in problem for problem in visitor.tab.take_problems())
