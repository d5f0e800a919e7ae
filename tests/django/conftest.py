from tests.e2e.conftest import provider  # noqa: F401
from tests.server.conftest import postgres_url  # noqa: F401

# These run in a process of their own, which `test_admin_tools.py` starts.
collect_ignore = ["back_office"]
