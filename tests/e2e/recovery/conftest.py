"""These tests run with the back-forward cache on, against a real server."""

import pytest

from tests.e2e.recovery.site import Customer, running_shop
from tests.support.site import Tab


@pytest.fixture
def limits():
    """The server's. A test that needs others parametrizes this name."""
    return {}


@pytest.fixture
def shop(bundle, limits):
    with running_shop(bundle, **limits) as shop:
        yield shop


@pytest.fixture
def new_customer(shop, caching_context):
    """Opens a tab in which Ada is signed in. The console may report failed requests, and nothing else."""
    tabs = []

    def open_tab(path="/orders"):
        tabs.append(tab := Tab(caching_context.new_page()))
        customer = Customer(tab, shop)
        customer.sign_in("ada")
        return customer.visit(path)

    yield open_tab
    assert [problem for tab in tabs for problem in tab.problems if "Failed to load resource" not in problem] == []


@pytest.fixture
def chat(new_customer):
    return new_customer()
