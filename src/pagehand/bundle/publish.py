"""Writes a finished bundle into its folder. No file of the user's is touched, and a failure leaves no half bundle.

A page fetches most assets long after it was opened, by the names that its own build gave them. So an earlier build's
assets stay for a while after it is replaced.
"""

import json
import os
import re
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from pagehand.bundle.cache import BundleError

ASSETS = "pagehand-assets"

_KEEP_SECONDS = 30 * 24 * 3600
#: When each asset of an earlier build was replaced. The number is the version of this format.
_REPLACED_AT = f"{ASSETS}/replaced-1.json"
# Every name that a build may leave behind. A user's file beside them can have a hash in its name too.
_ROLES = r"pyodide|emscripten|wasm|empty|stdlib|sources|packages|snapshot|\w+_(snapshot|python|script|catalogue|words)"
_OUR_ASSET = re.compile(rf"({_ROLES})-[0-9a-f]{{12}}\.\w+(\.br|\.gz)?")


def check_target(target: Path) -> None:
    """Refuse, before any slow work, a target that a file stands in the way of."""
    for folder in (target / ASSETS, target, *target.parents):
        if folder.exists() and not folder.is_dir():
            raise BundleError(f"{folder} is a file, where the bundle needs a folder. Move it, or name another folder.")


def publish(files: Mapping[str, bytes], target: Path) -> None:
    """Put `files` in `target`, in place of any earlier bundle there."""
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
        _age_earlier_assets(files, target, draft)
    # A host would send an earlier build's compressed copy of a script in place of the new script.
    entries = [name for name in files if name.endswith((".js", ".mjs")) and not name.startswith(ASSETS)]
    for copy in {name + suffix for name in entries for suffix in (".br", ".gz")} - files.keys():
        (target / copy).unlink(missing_ok=True)


def _age_earlier_assets(files: Mapping[str, bytes], target: Path, draft: Path) -> None:
    """Note when each asset of an earlier build was replaced, and delete those for which that was long ago."""
    try:
        known = {name: float(at) for name, at in dict(json.loads((target / _REPLACED_AT).read_bytes())).items()}
    except (FileNotFoundError, ValueError, TypeError):
        known = {}  # Without the list, each asset counts as replaced just now, so none goes too soon.
    now, kept = time.time(), {}
    for path in sorted((target / ASSETS).iterdir()):
        if _OUR_ASSET.fullmatch(path.name) and f"{ASSETS}/{path.name}" not in files:
            replaced_at = known.get(path.name, now)
            if now - replaced_at < _KEEP_SECONDS:
                kept[path.name] = int(replaced_at)
            else:
                path.unlink(missing_ok=True)
    if kept:
        (draft / _REPLACED_AT).write_text(json.dumps(kept, indent=0))
        (draft / _REPLACED_AT).replace(target / _REPLACED_AT)
    else:
        (target / _REPLACED_AT).unlink(missing_ok=True)
