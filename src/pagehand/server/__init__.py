"""CPython only: the ASGI app, SQL storage, models, MCP tools and an HTTP client. Each name loads only what it needs.

`app.py` is the Starlette face, and `serve.py` sets it up for one person's machine. Behind it, `assistant.py` puts the
engine together with the host's hooks (`host.py`, `audit.py`) and the `routes/`. Django's face uses those too. What a
host plugs in has a folder each: `sql/`, `models/` and `mcp/`.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pagehand._shared.on_demand import import_name

if TYPE_CHECKING:
    from pagehand.server.app import AssistantApp, create_app
    from pagehand.server.http import HttpxClient
    from pagehand.server.mcp.tools import McpTools
    from pagehand.server.models.connect import connect_model
    from pagehand.server.models.pydantic_ai import pydantic_ai_model
    from pagehand.server.sql.database import SqlDatabase
    from pagehand.server.threads import in_thread
    from pagehand.server.user import User

__all__ = [
    "AssistantApp",
    "HttpxClient",
    "McpTools",
    "SqlDatabase",
    "User",
    "connect_model",
    "create_app",
    "in_thread",
    "pydantic_ai_model",
]

_MODULES = {
    "AssistantApp": "app",
    "HttpxClient": "http",
    "McpTools": "mcp.tools",
    "SqlDatabase": "sql.database",
    "User": "user",
    "connect_model": "models.connect",
    "create_app": "app",
    "in_thread": "threads",
    "pydantic_ai_model": "models.pydantic_ai",
}
_EXTRAS = {"McpTools": "mcp", "pydantic_ai_model": "pydantic-ai"}

# `import *` loads every name in `__all__`, so that must leave out those whose extra is not installed.
__all__[:] = [name for name in __all__ if name not in _EXTRAS or find_spec(_EXTRAS[name].replace("-", "_"))]


def __getattr__(name: str) -> Any:
    try:
        return import_name(__name__, name, _MODULES)
    except ModuleNotFoundError as error:
        extra = _EXTRAS.get(name, "server")
        message = f"{name} needs the {error.name} package. Install it with: pip install 'pagehand[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from error
