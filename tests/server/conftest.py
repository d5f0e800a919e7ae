import os

import pytest
from fastapi import FastAPI
from sqlalchemy import make_url

from pagehand._shared.ids import new_id
from pagehand.server import SqlDatabase, create_app
from tests.assistant.support import Host
from tests.server.support import by_header, client_for, running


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


@pytest.fixture
async def host(tmp_path):
    """A `Host` on SQLite. `host.app(**options)` makes its server."""
    database = SqlDatabase(tmp_path / "chat.db")
    host = Host(database.conversations, database.approvals)
    parts = {"model": host.model, "tools": host.tools, "database": database, "authenticate": by_header}
    parts |= {"app_key": "operator", "system_prompt": "Be brief."}
    host.app = lambda **options: create_app(**parts | options)
    yield host
    await database.close()


@pytest.fixture
async def client(host):
    """Signed in to the host's server, which is mounted in a FastAPI site."""
    site = FastAPI()
    site.mount("/assistant", host.app(allowed_origins=["https://app.example"]))
    async with running(site) as url, client_for(f"{url}/assistant") as client:
        yield client
