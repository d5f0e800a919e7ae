from tests.server.conftest import postgres_url  # noqa: F401
