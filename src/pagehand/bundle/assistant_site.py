"""What `pagehand serve` runs: the loopback assistant at /assistant, and a static folder at /."""

import socket
from pathlib import Path
from typing import Any

from pagehand.bundle.static import static_reply
from pagehand.server.serve import create_loopback_app


def create_site(*, folder: Path | None, database: str | Path, **options: Any) -> Any:
    """`options` go to `create_loopback_app`."""
    if folder and not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    if folder and "://" not in str(database) and Path(database).resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"{database} would be served with the rest of {folder}. Give --database a path outside it")
    assistant = create_loopback_app(database=database, **options)  # First, since it names the extra that is missing.
    from starlette.applications import Starlette
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.requests import Request
    from starlette.responses import FileResponse, Response

    def send_file(request: Request) -> Response:
        if folder is None:
            return Response("The assistant's routes are under /assistant.", 404, media_type="text/plain")
        status, headers, file = static_reply(folder, request.path_params["path"], request.headers)
        return FileResponse(file, headers=headers) if file else Response(None, status, headers)

    site = Starlette()
    site.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    site.mount("/assistant", assistant)
    site.add_route("/{path:path}", send_file)
    return site


def run(site: Any, listener: socket.socket) -> None:
    import uvicorn

    uvicorn.Server(uvicorn.Config(site, log_level="warning", timeout_graceful_shutdown=2)).run([listener])
