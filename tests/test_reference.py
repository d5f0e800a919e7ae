"""The docs name everything that is public, and nothing that is not there."""

import re
from importlib import import_module

import pytest

from pagehand.cli import main
from pagehand.server import routes
from pagehand.server.routes.handlers import ROUTES
from tests.support.exports import exports_under
from tests.support.site import ROOT

REFERENCE = (ROOT / "docs/reference.md").read_text("utf-8")
EXPORTS = {module: names for module, names in exports_under(ROOT / "src").items() if "_shared" not in module}
del EXPORTS["pagehand.model.http"]  # Its names are public through its package.
del EXPORTS["pagehand.rich_text"]  # Only the page actions use it.
# These packages export names to other parts of pagehand, and not to its users.
for inner in (
    "assistant.client",
    "assistant.engine",
    "assistant.engine.replies.transport_model",
    "browser.page",
    "django.admin_tools",
):
    del EXPORTS[f"pagehand.{inner}"]


def section(heading):
    [text] = re.findall(rf"^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", REFERENCE, re.MULTILINE | re.DOTALL)
    return text


def names_in(text):
    return set(re.findall(r"`([\w-]+)[^`]*`", text))


@pytest.mark.parametrize("module", EXPORTS)
def test_python_names(module):
    assert names_in(section(f"`{module}`")) == EXPORTS[module]


@pytest.mark.parametrize("package", ["pagehand.assistant", "pagehand.django", "pagehand.server", "pagehand.testing"])
def test_a_package_that_loads_names_on_demand_offers_those_that_type_checkers_see(package):
    assert set(import_module(package).__all__) == EXPORTS[package]


def test_javascript_names():
    declarations = "".join((ROOT / name).read_text("utf-8") for name in ("web/pagehand.d.ts", "npm/react.d.ts"))
    exported = set(re.findall(r"^export (?:declare )?\w+ (\w+)", declarations, re.MULTILINE))
    assert names_in(section("JavaScript")) == exported | {"pagehand"}


def test_commands_and_options(capsys):
    def help_of(*command):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
        return capsys.readouterr().out

    text, overview = section("Command line"), help_of()
    commands = re.findall(r"^    (\w+)", overview, re.MULTILINE)
    assert set(re.findall(r"`pagehand (\w+)", text)) == set(commands)
    options = re.findall(r"--\w[\w-]+", overview + "".join(map(help_of, commands)))
    assert set(re.findall(r"--\w[\w-]+", text)) == set(options) - {"--help"}


def test_the_tags_attributes_and_the_style_hooks_exist():
    files = [*(ROOT / "web").rglob("*.js"), *(ROOT / "web").rglob("*.css"), *(ROOT / "src").rglob("*.py")]
    code = "".join(path.read_text("utf-8") for path in files)
    prose, table = section("Styles").split("| Element")
    variables = re.findall(r"`(?!light|dark)([a-z][a-z-]+)`", prose)
    # The code makes a message's part from its role.
    parts = re.findall(r"`(?!pagehand-)(?:user-|assistant-)?([a-z-]+)`", table)
    attributes = re.findall(r"`data-([a-z-]+)`", section("The tag"))
    assert min(map(len, (variables, parts, attributes))) > 5
    assert [name for name in variables if f"--pagehand-{name}" not in code] == []
    assert [name for name in parts if not re.search(rf"part\W[^\n]*\b{name}\b", code)] == []
    tag = (ROOT / "web/loader/tag/script-tag.js").read_text("utf-8").lower()
    assert [name for name in attributes if not re.search(rf"\b{name.replace('-', '')}\b", tag)] == []


def test_every_route_is_described():
    described = routes.__doc__
    names = [f"{route.method} {route.path.removeprefix('/conversations/{id}')}".strip() for route in ROUTES]
    assert [name for name in names if name not in described] == []


def test_the_typescript_names_map_to_real_ones():
    named = set(re.findall(r"`(pagehand\.[\w.]+)`", (ROOT / "docs/from-typescript.md").read_text("utf-8")))
    public = {f"{module}.{name}" for module, names in EXPORTS.items() for name in names}
    assert named - public - set(EXPORTS) == {"pagehand.mjs"}
