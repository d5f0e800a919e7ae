"""The pytest plugin. It adds one fixture, on top of pytest-playwright's `page`."""

from typing import Any

import pytest

from pagehand.testing.driver import PageDriver


@pytest.fixture
def pagehand(page: Any) -> PageDriver:
    """Calls the page's actions as a model would."""
    return PageDriver(page)
