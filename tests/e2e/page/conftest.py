import pytest

from tests.e2e.page.hands import Hands

# The page is drawn anew for each test, and `log` is where its handlers say what they did.
SHOW = """
window.log = [];
document.activeElement?.blur();
document.body = document.createElement("body");
document.body.append(document.createRange().createContextualFragment(arg));
scrollTo(0, 0);
"""


@pytest.fixture
def show(shared_tab):
    """Puts HTML, with its scripts, into the file's one tab, and gives hands for it."""

    def show(html, options="{}"):
        shared_tab.js(SHOW, html)
        return Hands(shared_tab, options)

    return show
