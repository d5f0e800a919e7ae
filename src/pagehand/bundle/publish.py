"""Writes a finished bundle into its folder. No file of the user's is touched, and a failure leaves no half bundle."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pagehand.bundle.cache import BundleError

ASSETS = "pagehand-assets"

# Every name that a build may leave behind. A user's file beside them can have a hash in its name too.
_ROLES = r"pyodide|emscripten|wasm|empty|stdlib|sources|packages|snapshot|\w+_(snapshot|python|script)"
_WRITTEN_BY_US = re.compile(
    rf"({ASSETS}/({_ROLES})-[0-9a-f]{{12}}\.\w+|pagehand\.m?js|pagehand-loader\.mjs)(\.br|\.gz)?"
)


def check_target(target: Path) -> None:
    """Refuse, before any slow work, a target that a file stands in the way of."""
    for folder in (target / ASSETS, target, *target.parents):
        if folder.exists() and not folder.is_dir():
            raise BundleError(f"{folder} is a file, where the bundle needs a folder. Move it, or name another folder.")


def publish(files: Mapping[str, bytes], target: Path) -> None:
    """Put `files` in `target`, and remove what an earlier bundle left there."""
    for name in files:
        if (target / name).is_dir():
            raise BundleError(f"{target / name} is a folder, where the bundle needs a file. Move it.")
    try:
        _replace_contents(files, Path(os.path.realpath(target)))
    except OSError as error:
        raise BundleError(f"Could not write to {target}: {error}") from None


def _replace_contents(files: Mapping[str, bytes], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target if target.exists() else target.parent, prefix=".pagehand-") as scratch:
        draft = Path(scratch) / "new"
        (draft / ASSETS).mkdir(parents=True)
        for name, content in files.items():
            (draft / name).write_bytes(content)
        if not target.exists():
            draft.rename(target)
            return
        # Assets go first, so a visitor who arrives meanwhile never gets a loader whose files are missing.
        (target / ASSETS).mkdir(exist_ok=True)
        for name in sorted(files, key=lambda name: not name.startswith(ASSETS)):
            (draft / name).replace(target / name)
    for path in [*(target / ASSETS).iterdir(), *target.iterdir()]:
        name = path.relative_to(target).as_posix()
        if _WRITTEN_BY_US.fullmatch(name) and name not in files:
            path.unlink()
