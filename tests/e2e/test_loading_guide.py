import pytest

from tests.peers.programs import example
from tests.support.site import STRICT_CSP, serving


@pytest.mark.parametrize(
    "html", [example("loading.md", "module"), example("python-in-the-page.md", "python")], ids=["module", "python"]
)
def test_each_documented_page_registers_a_working_action(site, new_tab, html):
    page = new_tab().page
    page.goto(site.page(html, head=""))
    runtime = "globalThis[Symbol.for('pagehand.actions.shared@0.1')]"
    page.wait_for_function(f"{runtime}?.has('read_title')")
    assert page.evaluate(f"{runtime}.execute({{name: 'read_title'}})")["result"] == "Console"


def test_a_folder_on_another_origin_needs_only_the_documented_header(site, new_tab, tmp_path):
    site.share_bundle()
    with serving(tmp_path / "elsewhere") as elsewhere:
        tab = new_tab().open(elsewhere.page(head=f'<script src="{site.url}/pagehand/pagehand.js"></script>'))
        assert tab.py("import js, micropip; js.location.origin") == elsewhere.url


def test_the_documented_policy_is_the_one_that_the_tests_run_under():
    assert example("loading.md", "policy") == f"{STRICT_CSP}\n"
