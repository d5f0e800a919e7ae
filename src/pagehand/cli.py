"""The `pagehand` command."""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pagehand import __version__
from pagehand.bundle import BundleError, build_bundle
from pagehand.bundle.demo import build_demo
from pagehand.bundle.static import static_server


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _bundle(options: argparse.Namespace) -> None:
    build_bundle(options.folder, pyodide=options.pyodide, quick=options.quick, progress=_say)
    print(f'Wrote {options.folder}. Serve it, and add <script src="…/pagehand.js"></script> to your page.')


def _demo(options: argparse.Namespace) -> None:
    if options.out:
        build_demo(options.out, pyodide=options.pyodide, quick=options.quick, progress=_say)
        print(f"Wrote the demo to {options.out}. Any static host can serve it.")
        return
    with tempfile.TemporaryDirectory(prefix="pagehand-demo-") as scratch:
        folder = build_demo(Path(scratch), pyodide=options.pyodide, quick=True, progress=_say)
        with static_server(folder, options.port) as server:
            print(f"The demo is at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops it)", flush=True)
            server.serve_forever()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pagehand", description="Safe hands on a web page for an AI assistant.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    building = argparse.ArgumentParser(add_help=False)
    building.add_argument("--pyodide", type=Path, metavar="PATH", help="a ready copy of Pyodide, in place of npm's")
    building.add_argument("--quick", action="store_true", help="compress less, in far less time")

    bundle = commands.add_parser("bundle", parents=[building], help="write the static folder that a site serves")
    bundle.add_argument("folder", type=Path, metavar="DIR")
    bundle.set_defaults(run=_bundle)

    demo = commands.add_parser("demo", parents=[building], help="serve the demo console on loopback")
    demo.add_argument("--port", type=int, default=8765, help="0 picks a free one (default: 8765)")
    demo.add_argument("--out", type=Path, metavar="DIR", help="write the demo as static files instead")
    demo.set_defaults(run=_demo)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (BundleError, OSError) as error:
        _say(f"pagehand: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
