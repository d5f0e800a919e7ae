"""What each release stored on a server opens whole, with its questions still open, and carries on."""

import subprocess
import sys

import asyncpg
import pytest

from pagehand.server import SqlDatabase
from tests.release import conversations
from tests.release.recordings import RELEASES, recorded, sqlite_file
from tests.support.site import ROOT


async def carry_on(url, written):
    database = SqlDatabase(url)
    try:
        await conversations.carry_on(database, written)
    finally:
        await database.close()


@pytest.mark.parametrize("release", RELEASES)
async def test_a_sqlite_file(release, tmp_path):
    await carry_on(sqlite_file(release, "sqlite", tmp_path), recorded(release, "sqlite.json"))


@pytest.mark.parametrize("release", RELEASES)
async def test_a_postgres_database(release, postgres_url):
    connection = await asyncpg.connect(postgres_url)
    await connection.execute(recorded(release, "postgres.sql"))
    await connection.close()
    await carry_on(postgres_url, recorded(release, "postgres.json"))


@pytest.mark.parametrize("release", RELEASES[1:])  # The first had no Django app.
def test_djangos_tables(release, tmp_path):
    command = [sys.executable, "-m", "tests.release.django_site", sqlite_file(release, "django", tmp_path), release]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.stderr, set(done.stdout.split())) == ("", set(conversations.CHECKS))
