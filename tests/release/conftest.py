"""These tests hold the promises made to users of the released commit."""

import pytest

from tests.release.history import COMMIT, Release, is_in_history
from tests.server.conftest import postgres_url  # noqa: F401


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    if not is_in_history():
        pytest.skip(f"This copy has no git history of {COMMIT}, the release. `git fetch --unshallow` brings it")
    return Release(tmp_path_factory.mktemp("release"))
