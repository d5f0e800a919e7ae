"""An assistant server for one person on their own machine. There is no login, so it answers on loopback only."""

import os
from collections.abc import Mapping
from typing import Any

from pagehand import server
from pagehand.assistant import ModelAdapter
from pagehand.model.chat_completions import flow_ai_config

__all__ = ["create_loopback_app", "model_from_environment"]

_LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")


def model_from_environment(
    *, base_url: str | None = None, model: str | None = None, env: Mapping[str, str] = os.environ, **options: Any
) -> ModelAdapter:
    """The model that the arguments or the PAGEHAND_ variables name. `options` go to `connect_model`.

    The key comes only from the environment, since a command's arguments show in process lists.
    """
    given = {"PAGEHAND_BASE_URL": base_url, "PAGEHAND_MODEL": model}
    config = flow_ai_config({**env, **{name: value for name, value in given.items() if value}})
    if config is None:
        if model or env.get("PAGEHAND_MODEL", "").strip():
            raise ValueError("Say where the model is served, with --base-url or PAGEHAND_BASE_URL")
        raise ValueError("Name a model, with --model or PAGEHAND_MODEL")
    options.setdefault("api", env.get("PAGEHAND_API", "").strip() or None)
    return server.connect_model(config.base_url, config.model, config.api_key, **options)


def create_loopback_app(*, model: ModelAdapter, **options: Any) -> Any:
    """An ASGI app in which every request from this machine is the same user. `options` go to `create_app`."""
    create_app = server.create_app
    from starlette.exceptions import HTTPException

    def authenticate(request: Any) -> "server.User":
        # Another site can point its own name at 127.0.0.1, and its requests would then pass as same-origin.
        host = request.headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdecimal() else host) not in _LOOPBACK_HOSTS:
            raise HTTPException(403, "This server answers only to the names localhost and 127.0.0.1.")
        return server.User("local")

    options.setdefault("app_key", "pagehand")
    return create_app(authenticate=authenticate, model=model, **options)
