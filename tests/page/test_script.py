"""Python and the page's script agree. `tsc` holds the script to these declarations."""

from tests.page.declarations import FILE, declarations


def test_the_scripts_declarations_are_what_python_declares():
    assert FILE.read_text("utf-8") == declarations(), "Run: python -m tests.page.declarations"
