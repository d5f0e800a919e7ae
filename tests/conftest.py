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


def _uses_playwright(item):
    return "playwright" in item.fixturenames


def pytest_itemcollected(item):
    if {"playwright", "bundle", "pyodide"} & set(item.fixturenames):
        item.add_marker("pyodide")
    # A file's tests share an interpreter, so `--dist loadgroup` gives them all to one worker. Those that need no
    # browser form a group of their own, to keep the order below.
    item.add_marker(
        pytest.mark.xdist_group(
            f"{item.path.parent.name}/{item.path.stem}" + ("-browser" if _uses_playwright(item) else "")
        )
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    # Playwright's sync API leaves an event loop running in this thread, after which no async test can start.
    # So a worker must get its tests in this order, which `--dist loadfile` would not keep.
    items.sort(key=_uses_playwright)
