"""These tests run with the back-forward cache on, against a real server. They take turns in one tab."""

import pytest

from tests.e2e.recovery.site import Address, Customer, Shop
from tests.server.support import running_in_thread
from tests.support.kept_tab import KeptTab
from tests.support.site import Tab

FAILED_REQUEST = "Failed to load resource"


@pytest.fixture(scope="session")
def _address():
    with running_in_thread(address := Address()) as address.url:
        yield address


@pytest.fixture(scope="session")
def _shop_tab(caching_browser, _address):
    def open_page(tab):
        tab.page.goto(f"{_address.url}/empty")
        tab.page.wait_for_function("() => window.mount")

    def tidy(tab):
        tab.page.wait_for_function("() => window.panel")
        tab.js("unmount()")

    with KeptTab(caching_browser, open_page, tidy) as kept:
        yield kept


@pytest.fixture
def limits():
    """The server's. A test that needs others parametrizes this name."""
    return {}


@pytest.fixture
def shop(_address, bundle, limits):
    _address.shop = shop = Shop(_address.url, bundle, **limits)
    yield shop
    shop.held.clear()


@pytest.fixture
def new_customer(request, shop, _shop_tab):
    """Opens a tab in which Ada is signed in. The console may report failed requests, and nothing else."""
    tabs = []

    def open_tab(path="/orders"):
        tabs.append(tab := Tab(first.page.context.new_page()) if tabs else first)
        customer = Customer(tab, shop)
        customer.sign_in("ada")
        return customer.mount(path) if tab is first else customer.visit(path)

    with _shop_tab.lent(request, allowed_problem=FAILED_REQUEST) as first:
        yield open_tab
    assert [problem for tab in tabs for problem in tab.problems if FAILED_REQUEST not in problem] == []


@pytest.fixture
def chat(new_customer):
    return new_customer()
