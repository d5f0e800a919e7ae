"""The `pagehand` command."""

import argparse
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from pagehand import __version__
from pagehand.bundle import BundleError, build_bundle
from pagehand.bundle.cache import cached, digest
from pagehand.bundle.demo import build_demo, use_server
from pagehand.bundle.static import static_server
from pagehand.model.apis import Api
from pagehand.model.messages import Effort


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _bundle(options: argparse.Namespace) -> None:
    build_bundle(
        options.folder, pyodide=options.pyodide, quick=options.quick, cache_storage=options.cache_storage, progress=_say
    )
    print(f"Wrote {options.folder}. Serve it, and have your page import pagehand.mjs or load pagehand.js from there.")


def _demo(options: argparse.Namespace) -> None:
    if options.out:
        if options.base_url or options.model:
            raise ValueError("Static files cannot keep a key, so --out does not go with --base-url or --model")
        build_demo(options.out, pyodide=options.pyodide, quick=options.quick, progress=_say)
        print(f"Wrote the demo to {options.out}. Any static host can serve it.")
        return
    model = _model(options) if options.base_url or options.model else None
    with tempfile.TemporaryDirectory(prefix="pagehand-demo-") as scratch:
        folder = build_demo(Path(scratch, "site"), pyodide=options.pyodide, quick=True, progress=_say)
        if model:
            use_server(folder, model_name=options.model or os.environ["PAGEHAND_MODEL"])
            _run_site("The demo", options.port, folder=folder, model=model, database=Path(scratch, "demo.db"))
            return
        with static_server(folder, options.port) as server:
            _announce("The demo", server.server_port)
            server.serve_forever()


def _serve(options: argparse.Namespace) -> None:
    chosen = {"system_prompt": options.system_prompt} if options.system_prompt else {}
    subject = (
        f"{options.folder}, with the assistant under /assistant," if options.folder else "The server of /assistant"
    )
    _run_site(
        subject,
        options.port,
        folder=options.folder,
        make_bundle=_bundle_to_serve,
        model=_model(options),
        database=options.database,
        allowed_origins=options.allow_origin,
        **chosen,
    )


def _bundle_to_serve() -> Path | None:
    try:
        # Each installation has one lasting folder, so a page that stays open through an upgrade finds its assets.
        folder = cached(f"served-{digest(os.fsencode(__file__))}", lambda _: None)
        return build_bundle(folder, quick=True, progress=_say)
    except BundleError as error:
        # The site may keep a bundle under another path, so this is no reason not to serve it.
        _say(f"pagehand: nothing is served at /pagehand/. {error}")
        return None


def _model(options: argparse.Namespace) -> Any:
    from pagehand.server.serve import model_from_environment

    given = {
        name: value for name in ("api", "effort", "max_output_tokens") if (value := getattr(options, name)) is not None
    }
    return model_from_environment(base_url=options.base_url, model=options.model, **given)


def _run_site(subject: str, port: int, **parts: Any) -> None:
    from pagehand.bundle.assistant_site import create_site, run

    site = create_site(**parts)
    with socket.create_server(("127.0.0.1", port)) as listener:
        _announce(subject, listener.getsockname()[1])
        run(site, listener)


def _announce(subject: str, port: int) -> None:
    print(f"{subject} is at http://127.0.0.1:{port}/ (Ctrl+C stops it)", flush=True)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pagehand", description="Safe hands on a web page for an AI assistant.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    building = argparse.ArgumentParser(add_help=False)
    building.add_argument("--pyodide", type=Path, metavar="PATH", help="a ready copy of Pyodide, in place of npm's")
    building.add_argument("--quick", action="store_true", help="compress less, in far less time")

    bundle = commands.add_parser("bundle", parents=[building], help="write the static folder that a site serves")
    bundle.add_argument("folder", type=Path, metavar="DIR")
    bundle.add_argument(
        "--no-cache-storage", dest="cache_storage", action="store_false", help="keep no uncompressed copies in browsers"
    )
    bundle.set_defaults(run=_bundle)

    serving = argparse.ArgumentParser(add_help=False)
    serving.add_argument("--port", type=_port, default=8765, help="0 picks a free one (default: 8765)")
    serving.add_argument("--base-url", metavar="URL", help="the provider's API; the key is PAGEHAND_API_KEY")
    serving.add_argument("--model", metavar="NAME", help="the model to ask there")
    serving.add_argument("--api", choices=get_args(Api), help="the API that it speaks (default: chosen from the URL)")
    serving.add_argument("--effort", choices=get_args(Effort), help="how hard a reasoning model thinks")
    serving.add_argument("--max-output-tokens", type=int, metavar="N", help="the most that one reply may use")

    serve = commands.add_parser("serve", parents=[serving], help="serve an assistant, and a folder, on loopback")
    serve.add_argument("folder", type=Path, nargs="?", metavar="DIR", help="a static site to serve beside it")
    serve.add_argument("--database", default="pagehand.db", help="a SQLite file or a URL (default: pagehand.db)")
    serve.add_argument("--system-prompt", metavar="TEXT")
    serve.add_argument("--allow-origin", action="append", default=[], metavar="URL", help="a page served elsewhere")
    serve.set_defaults(run=_serve)

    demo = commands.add_parser("demo", parents=[building, serving], help="serve the demo console on loopback")
    demo.add_argument("--out", type=Path, metavar="DIR", help="write the demo as static files instead")
    demo.set_defaults(run=_demo)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and give its exit code. A failure that the user can mend is one message, with no traceback."""
    options = _parser().parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As Ctrl+C, so that scratch folders are removed.
    try:
        options.run(options)
    except (BundleError, OSError, ValueError, ModuleNotFoundError) as error:
        _say(f"pagehand: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
