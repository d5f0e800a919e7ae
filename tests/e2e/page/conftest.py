import pytest

from tests.e2e.page.hands import CLOCK, Hands

# The page is drawn anew for each test, and `log` is where its handlers say what they did.
SHOW = f"""
if (!window.clock) {{ {CLOCK} }}
clock.jumps = !arg.realTime;
window.log = [];
document.activeElement?.blur();
document.body = document.createElement("body");
document.body.append(document.createRange().createContextualFragment(arg.html));
scrollTo(0, 0);
"""


@pytest.fixture
def show(shared_tab):
    """Puts HTML, with its scripts, into the file's one tab, and gives hands for it."""

    def show(html, options="{}", *, real_time=False):
        shared_tab.js(SHOW, {"html": html, "realTime": real_time})
        return Hands(shared_tab, options)

    return show
