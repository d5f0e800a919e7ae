"""The manual's examples that need no site of their own. `test_recipes.py` follows those that make one."""

import re
import runpy
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from pagehand.assistant import AssistantController, LocalBackend
from pagehand.testing import PageDriver, ScriptedModel
from tests.support.manual import BLOCKS, example


def programs(language, marker):
    chosen = [block for block in BLOCKS if block.runs_alone and (block.language, block.marker) == (language, marker)]
    return [pytest.param(block.source, id=block.place) for block in chosen]


@pytest.mark.parametrize("source", programs("python", None))
def test_a_script_runs_and_runs_again(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (script := tmp_path / "example.py").write_text(source, "utf-8")
    for _ in range(2):
        runpy.run_path(str(script), run_name="__main__")


@pytest.mark.parametrize(("price_meanwhile", "price_after"), [(4, 3), (5, 5)])
async def test_the_tools_reversal_runs_from_another_controller_unless_someone_has_written(price_meanwhile, price_after):
    exec(example("tools.md", "undo"), shop := {})
    backend = LocalBackend(
        context={"appKey": "shop", "identity": {"userId": "user-1"}, "userPermissions": ["prices:change"]},
        model=ScriptedModel(ScriptedModel.call("set_price", item="tea", price=4), "Done."),
        tools=[shop["set_price"], shop["restore_price"]],
    )
    first, later = (AssistantController(backend=backend, conversation_id="c1") for _ in range(2))
    await first.send("Tea costs 4 now")
    await first.wait()
    await first.decide(first.state.questions[0].id, "approve")
    await first.wait()
    shop["change"]("tea", 4, price_meanwhile)
    await later.open()
    await later.undo()
    assert shop["price_of"]("tea") == price_after


@pytest.fixture
def example_tab(shared_tab):
    shared_tab.js("""document.body.innerHTML = '<div id="chat"></div><input id="name">'""")
    yield shared_tab
    shared_tab.js("api.getSharedActionRuntime().dispose(); api.resetSharedActionRuntime()")


@pytest.mark.parametrize("source", programs("js", "in-page"))
def test_a_module_runs_in_a_page(source, shared_site, example_tab):
    example_tab.js("await import(arg)", shared_site.file(f"example-{uuid4()}.js", source))


@pytest.mark.parametrize("source", programs("python", "in-page"))
def test_python_runs_in_a_page(source, example_tab):
    example_tab.py(f"{source}\nNone")


def test_the_action_asks_runs_and_is_undone(site, new_tab):
    (page := new_tab().page).goto(site.page(example("actions.md", "register"), head=""))
    outcome = (driver := PageDriver(page)).call("set_name", {"name": "Atlas"}, confirm=True)
    assert outcome.question["preview"] == [{"label": "Name", "before": "Untitled", "after": "Atlas"}]
    expect(page.locator("#name")).to_have_value("Atlas")
    assert driver.undo_turn()["ok"]
    expect(page.locator("#name")).to_have_value("Untitled")


def test_the_panels_options_reach_the_launcher(site, new_tab):
    (page := new_tab().page).goto(site.page(head=example("panel.md", "configure")))
    box = page.get_by_role("button", name="Help").bounding_box()
    assert box["x"] < page.viewport_size["width"] / 2


def test_the_page_actions_options_hide_and_loosen_and_the_outline_is_as_shown(site, new_tab):
    body = """<h1>New supplier</h1><label>Company <input required value=Acme></label>
        <label>Password <input type=password></label><button>Save</button><p class=salary>90,000</p>
        <div class=pagination><button onclick="fetch('/api/search', {method: 'POST'})">Next</button></div>"""
    (page := new_tab().page).route("**/api/search", lambda route: route.fulfill(body="[]"))
    page.goto(site.page(body, head=example("page-actions.md", "options")))
    outline = (driver := PageDriver(page)).call("read_page").result["outline"]
    assert (outline.startswith(example("page-actions.md", "outline")), "90,000" in outline) == (True, False), outline
    with page.expect_request("**/api/search"):
        outcome = driver.call("click", {"ref": re.search(r'"Next" \[ref=(\w+)', outline)[1]})
    assert (outcome.response["ok"], outcome.question) == (True, None)
