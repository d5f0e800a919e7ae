"""The docs name everything that is public, and nothing that is not there."""

import ast
import re

import pytest

from pagehand.cli import main
from tests.support.site import ROOT

REFERENCE = (ROOT / "docs/reference.md").read_text("utf-8")
# Read and not imported, since the browser package needs a page.
EXPORTS = {
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__"): set(
        ast.literal_eval(node.value)
    )
    for path in sorted((ROOT / "src/pagehand").rglob("*.py"))
    if "_shared" not in path.parts
    for node in ast.parse(path.read_text("utf-8")).body
    if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
}
del EXPORTS["pagehand.model.http"]  # Its names are public through its package.
# These packages export names to other parts of pagehand, and not to its users.
for inner in ("pagehand.assistant.client", "pagehand.assistant.engine"):
    del EXPORTS[inner]


def section(heading):
    [text] = re.findall(rf"^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", REFERENCE, re.MULTILINE | re.DOTALL)
    return text


def names_in(text):
    return set(re.findall(r"`([\w-]+)[^`]*`", text))


def first_cells(text):
    return "".join(re.findall(r"^\|([^|]*)\|", text, re.MULTILINE))


@pytest.mark.parametrize("module", EXPORTS)
def test_python_names(module):
    text = section(f"`{module}`")
    assert names_in(first_cells(text)) <= EXPORTS[module] <= names_in(text)


def test_javascript_names():
    declarations = "".join((ROOT / name).read_text("utf-8") for name in ("web/pagehand.d.ts", "npm/react.d.ts"))
    exported = set(re.findall(r"^export (?:declare )?\w+ (\w+)", declarations, re.MULTILINE))
    text = section("JavaScript")
    assert {"load"} < names_in(first_cells(text)) <= exported <= names_in(text)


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


def test_the_typescript_names_map_to_real_ones():
    named = set(re.findall(r"`(pagehand\.[\w.]+)`", (ROOT / "docs/from-typescript.md").read_text("utf-8")))
    public = {f"{module}.{name}" for module, names in EXPORTS.items() for name in names}
    assert named - public - set(EXPORTS) == {"pagehand.mjs"}
