"""What `pagehand serve` runs: the assistant at /assistant, a static folder at /, and a bundle at /pagehand/."""

import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pagehand.bundle.static import static_reply
from pagehand.server.serve import create_loopback_app


def create_site(
    *, folder: Path | None, database: str | Path, make_bundle: Callable[[], Path | None] = lambda: None, **options: Any
) -> Any:
    """The ASGI app of the whole site. `options` go to `create_loopback_app`.

    If `folder` has no bundle at /pagehand/, `make_bundle` is asked for the folder of one to serve there.
    """
    if folder and not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    if "://" not in str(database):
        _check_database_file(Path(database).resolve(), folder and folder.resolve())
    options.setdefault("drain_ms", 2_000)  # Whoever presses Ctrl+C here wants their terminal back.
    assistant = create_loopback_app(database=database, **options)  # First, since it names the extra that is missing.
    from starlette.applications import Starlette
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.requests import Request
    from starlette.responses import FileResponse, Response

    bundle = make_bundle() if folder and not (folder / "pagehand" / "pagehand.js").exists() else None

    def send_file(request: Request) -> Response:
        if folder is None:
            return Response("The assistant's routes are under /assistant.", 404, media_type="text/plain")
        path = request.path_params["path"]
        status, headers, file = static_reply(folder, path, request.headers, request.url.query)
        if status == 404 and bundle and path.startswith("pagehand/"):
            status, headers, file = static_reply(bundle, path.removeprefix("pagehand/"), request.headers)
        return FileResponse(file, headers=headers) if file else Response(None, status, headers)

    site = Starlette()
    site.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    site.mount("/assistant", assistant)
    site.add_route("/{path:path}", send_file)
    return site


def _check_database_file(file: Path, served: Path | None) -> None:
    if served and file.is_relative_to(served):
        raise ValueError(f"{file} would be served with the rest of {served}. Give --database a path outside it")
    if file.is_dir() or not file.parent.is_dir():
        raise ValueError(f"--database must name a file in a folder that exists, not {file}")


def run(site: Any, listener: socket.socket) -> None:
    """Serve the site on a socket that is already listening, until the process is told to stop."""
    import uvicorn

    uvicorn.Server(uvicorn.Config(site, log_level="warning", timeout_graceful_shutdown=10)).run([listener])
