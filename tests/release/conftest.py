"""These tests hold the two promises to users: what the last release documents works, and what any release stored opens."""

from tests.server.conftest import postgres_url  # noqa: F401
