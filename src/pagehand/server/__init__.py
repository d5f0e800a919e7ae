"""CPython only: the ASGI app, SQL storage, models, MCP tools and an HTTP client. Each name loads only what it needs.

`app.py` is the Starlette face, and `serve.py` sets it up for one person's machine. Behind it, `assistant.py` puts the
engine together with the host's hooks (`host.py`, `audit.py`) and the `routes/`. Django's face uses those too. What a
host plugs in has a folder each: `sql/`, `models/` and `mcp/`.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pagehand._shared.on_demand import offer_on_demand

if TYPE_CHECKING:
    from pagehand.server.app import AssistantApp as AssistantApp, create_app as create_app
    from pagehand.server.http import HttpxClient as HttpxClient
    from pagehand.server.mcp.tools import McpTools as McpTools
    from pagehand.server.models.connect import connect_model as connect_model
    from pagehand.server.models.pydantic_ai import pydantic_ai_model as pydantic_ai_model
    from pagehand.server.sql.database import SqlDatabase as SqlDatabase
    from pagehand.server.threads import in_thread as in_thread
    from pagehand.server.user import User as User


_ON_DEMAND = {
    "app": "AssistantApp create_app",
    "http": "HttpxClient",
    "mcp.tools": "McpTools",
    "models.connect": "connect_model",
    "models.pydantic_ai": "pydantic_ai_model",
    "sql.database": "SqlDatabase",
    "threads": "in_thread",
    "user": "User",
}
_EXTRAS = {"McpTools": "mcp", "pydantic_ai_model": "pydantic-ai"}
_look_up = offer_on_demand(__name__, _ON_DEMAND)

# `import *` loads every name in `__all__`, so that must leave out those whose extra is not installed.
_NAMES = " ".join(_ON_DEMAND.values()).split()
__all__ = [name for name in _NAMES if name not in _EXTRAS or find_spec(_EXTRAS[name].replace("-", "_"))]


def __getattr__(name: str) -> Any:
    try:
        return _look_up(name)
    except ModuleNotFoundError as error:
        extra = _EXTRAS.get(name, "server")
        message = f"{name} needs the {error.name} package. Run: pip install 'path/to/pagehand[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from error
