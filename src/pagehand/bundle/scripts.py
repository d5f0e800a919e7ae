"""The page's JavaScript, which `web/build/link.mjs` joins into a few files with esbuild."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from pagehand import __version__
from pagehand.bundle.cache import run
from pagehand.bundle.sources import WEB

_LOADER = WEB / "loader" / "index.js"


def part_scripts(node_modules: Path) -> dict[str, bytes]:
    """The JavaScript that is fetched with a part of the bundle: one file for each folder with an `index.js`."""
    indexes = [index for index in sorted(WEB.glob("*/index.js")) if index != _LOADER]
    return {f"{index.parent.name}_script.js": script for index, script in link(node_modules, indexes).items()}


def loader_script(node_modules: Path, build: Mapping[str, object]) -> bytes:
    """The script that starts the interpreter. `build` tells it of all the other assets."""
    return link(node_modules, [_LOADER], build)[_LOADER]


def entry_files(node_modules: Path, loader: str, window: object, words: Mapping[str, object]) -> dict[str, bytes]:
    """The scripts that a page names, and their types. They know only the paths of the assets that come first."""
    build = {"version": __version__, "loader": loader, "window": window, "words": words}
    scripts = link(node_modules, sorted((WEB / "entries").iterdir()), build)
    return {path.name: script for path, script in scripts.items()} | {
        "pagehand.d.ts": (WEB / "pagehand.d.ts").read_bytes(),
        # TypeScript looks for a module's types under the module's own name.
        "pagehand.d.mts": b'export * from "./pagehand.js";\n',
        "pagehand-loader.d.mts": b'export { load } from "./pagehand.js";\nexport type * from "./pagehand.js";\n',
    }


def link(node_modules: Path, scripts: Sequence[Path], build: Mapping[str, object] | None = None) -> dict[Path, bytes]:
    """Each script with all that it imports, and with `build` as the value of its constant `BUILD`."""
    command: list[str | Path] = ["node", WEB / "build" / "link.mjs", node_modules, *scripts]
    linked = json.loads(
        run(command, "Linking the page's JavaScript failed. It needs Node 20+.", given=json.dumps(build))
    )
    return {script: text.encode() for script, text in zip(scripts, linked, strict=True)}
