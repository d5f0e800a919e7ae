from tests.e2e.conftest import provider  # noqa: F401
from tests.server.conftest import postgres_url  # noqa: F401
