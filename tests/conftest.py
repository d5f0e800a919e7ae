import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    # Playwright's sync API leaves an event loop running in this thread, after which no async test can start.
    # So a worker must get its tests in this order, which xdist's default mode keeps and `--dist loadfile` does not.
    items.sort(key=lambda item: "playwright" in item.fixturenames)
