"""CPython only: the ASGI app, SQL storage, models, MCP tools and an HTTP client. Each name loads only what it needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pagehand.server.app import User, create_app
    from pagehand.server.http import HttpxClient
    from pagehand.server.mcp import McpTools
    from pagehand.server.models import connect_model
    from pagehand.server.pydantic_ai import pydantic_ai_model
    from pagehand.server.sql import SqlDatabase

__all__ = ["HttpxClient", "McpTools", "SqlDatabase", "User", "connect_model", "create_app", "pydantic_ai_model"]

_MODULES = {
    "HttpxClient": "http",
    "McpTools": "mcp",
    "SqlDatabase": "sql",
    "User": "app",
    "connect_model": "models",
    "create_app": "app",
    "pydantic_ai_model": "pydantic_ai",
}
_EXTRAS = {"McpTools": "mcp", "pydantic_ai_model": "pydantic-ai"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    except ModuleNotFoundError as error:
        extra = _EXTRAS.get(name, "server")
        message = f"{name} needs the {error.name} package. Install it with: pip install 'pagehand[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from error
