"""Every name that the latest release documents still imports from its package, and takes the same calls.

A member of a class may go if CHANGELOG.md gives its upgrade step, and names it there as `Class.member`.
"""

import re
import subprocess
import sys

import pytest

from pagehand.cli import main
from tests.release import surface
from tests.release.page import JAVASCRIPT_NAMES, declared_types, import_in_page, style_hooks
from tests.release.recordings import LATEST, recorded
from tests.support.site import ROOT

RELEASED, CHANGELOG = recorded(LATEST, "names.json"), (ROOT / "CHANGELOG.md").read_text("utf-8")
BROWSER, DJANGO = "pagehand.browser", "pagehand.django"


def promised(package):
    def members(name, described):
        return {key: value for key, value in described.get("members", {}).items() if f"`{name}.{key}" not in CHANGELOG}

    return {name: each | {"members": members(name, each)} for name, each in RELEASED["python"][package].items()}


@pytest.mark.parametrize("package", [package for package in RELEASED["python"] if package not in (BROWSER, DJANGO)])
def test_python_names(package):
    assert surface.check_names(package, promised(package)) == []


def test_python_names_in_a_django_site():
    script = "from tests.release import django_site, surface; django_site.migrated(':memory:')"
    command = [sys.executable, "-c", f"{script}; print(surface.check_names({DJANGO!r}, {promised(DJANGO)!r}))"]
    assert subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout == "[]\n"


def test_python_names_in_a_page(shared_tab):
    import_in_page(shared_tab, "surface")
    assert shared_tab.py(f"surface.check_names({BROWSER!r}, {promised(BROWSER)!r})") == []


def test_javascript_names(shared_tab):
    present = shared_tab.js(JAVASCRIPT_NAMES)
    lost = [
        f"{name} of {thing}" for thing, names in RELEASED["javascript"].items() for name in {*names} - {*present[thing]}
    ]
    assert lost == []


def test_the_panel_takes_every_label(shared_tab):
    mounting = "const panel = await api.mountAssistant('body', {endpoint: '/assistant', labels: arg});"
    labels = {name: f"[{name}]" for name in RELEASED["labels"]}
    shown = shared_tab.js(
        f"{mounting} const html = panel.element.shadowRoot.innerHTML; panel.dispose(); return html", labels
    )
    assert "[placeholder]" in shown


def test_typescript_names():
    assert set(RELEASED["types"]) - set(declared_types(ROOT)) == set()


def test_css_variables_and_parts():
    assert set(RELEASED["styling"]) - set(style_hooks(ROOT)) == set()


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_flags(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    assert set(RELEASED["flags"][command]) - set(re.findall(r"--\w[\w-]+", capsys.readouterr().out)) == set()


@pytest.mark.parametrize(
    ("present", "is_broken"),
    [
        ("(a, b=..., *, c=...)", False),
        ("(a=..., b=..., c=..., d=...)", False),
        ("(a, b=..., **options)", False),
        ("(a, b, *, c=...)", True),
        ("(a, *, b=..., c=...)", True),
        ("(a, d=..., b=..., *, c=...)", True),
        ("(first, b=..., *, c=...)", True),
        ("(a, b=...)", True),
        ("(a, b=..., *, c=..., d)", True),
        ("async (a, b=..., *, c=...)", True),
    ],
)
def test_which_changes_of_a_signature_count_as_a_break(present, is_broken):
    assert surface.refuses_a_call("(a, b=..., *, c=...)", present) is is_broken
