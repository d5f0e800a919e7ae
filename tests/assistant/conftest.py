import pytest

from tests.assistant.support import Host


@pytest.fixture
def host():
    return Host()
