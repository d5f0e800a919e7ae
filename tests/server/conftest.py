import os

import pytest
from sqlalchemy import make_url

from pagehand._shared.ids import new_id


@pytest.fixture
async def postgres_url():
    """An empty database of the test's own."""
    if not (url := os.environ.get("PAGEHAND_TEST_POSTGRES_URL")):
        pytest.skip("PAGEHAND_TEST_POSTGRES_URL is unset; .ci/postgres starts a server and prints its URL")
    import asyncpg

    name, admin = new_id("test_"), await asyncpg.connect(url)
    await admin.execute(f"CREATE DATABASE {name}")
    yield make_url(url).set(database=name).render_as_string(hide_password=False)
    await admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    await admin.close()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    return f"sqlite:///{tmp_path}/chat.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")
