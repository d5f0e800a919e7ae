"""Fixtures for tests in a real page. Any console warning or error that a test does not take fails it."""

import pytest
from playwright.sync_api import expect

from pagehand.bundle import build_bundle
from tests.support.site import LOADER, PLAYWRIGHT, Tab, serving_bundle

expect.set_options(timeout=PLAYWRIGHT["TIMEOUT_MS"])


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return PLAYWRIGHT["TEST_LAUNCH"] | browser_type_launch_args


@pytest.fixture(scope="session")
def browser_context_args(browser_context_args):
    return PLAYWRIGHT["CONTEXT"] | browser_context_args


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    return build_bundle(tmp_path_factory.mktemp("bundle") / "pagehand", quick=True)


@pytest.fixture
def site(bundle, tmp_path):
    """A site of the test's own, and so an origin of its own."""
    with serving_bundle(bundle, tmp_path / "site") as site:
        yield site


@pytest.fixture(scope="session")
def shared_site(bundle, tmp_path_factory):
    """The site of the tabs that outlive a test."""
    with serving_bundle(bundle, tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture(scope="session")
def caching_browser(browser_type):
    """A browser whose back-forward cache is on.

    A restored page fires no `load`, so go back with `page.go_back(wait_until="commit")`.
    """
    with browser_type.launch(**PLAYWRIGHT["CACHING_LAUNCH"]) as browser:
        yield browser


@pytest.fixture
def caching_context(caching_browser):
    with caching_browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        yield context


@pytest.fixture
def new_tab(context):
    """Makes blank tabs in one browser profile."""
    tabs = []
    yield lambda: tabs.append(Tab(context.new_page())) or tabs[-1]
    assert [problem for tab in tabs for problem in tab.problems] == []


@pytest.fixture
def open_tab(site, new_tab):
    """Opens a new page of the site, with pagehand loaded as `api`."""
    return lambda body="", head=LOADER, **options: new_tab().open(site.page(body, head, **options))


@pytest.fixture
def tab(open_tab):
    return open_tab()


@pytest.fixture(scope="module")
def _module_tab(browser, shared_site):
    with browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        yield Tab(context.new_page()).open(shared_site.page())


@pytest.fixture
def shared_tab(_module_tab):
    """One interpreter for a whole test file, for tests that leave the page as they found it."""
    yield _module_tab
    assert _module_tab.take_problems() == []
