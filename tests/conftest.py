import gc

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "pyodide: needs a browser or a bundle; set by fixture, and left out of test-fast"
    )


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    # The providers' SDKs make millions of objects as they are imported. These live to the end, and the garbage
    # collector would otherwise walk through them again and again, both now and during the tests.
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_itemcollected(item):
    if {"playwright", "bundle", "pyodide"} & set(item.fixturenames):
        item.add_marker("pyodide")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    # Playwright's sync API leaves an event loop running in this thread, after which no async test can start.
    # So a worker must get its tests in this order, which xdist's default mode keeps and `--dist loadfile` does not.
    items.sort(key=lambda item: "playwright" in item.fixturenames)
