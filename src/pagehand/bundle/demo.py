"""The demo console, as a folder that any static host can serve."""

import json
import shutil
from pathlib import Path

from pagehand.bundle.build import build_bundle
from pagehand.bundle.cache import BundleError, Progress
from pagehand.bundle.sources import WEB


def build_demo(
    target: Path, *, pyodide: Path | None = None, quick: bool = False, progress: Progress = lambda _: None
) -> Path:
    """Write the demo and a bundle into `target`, which must be empty or hold an earlier demo."""
    if target.is_dir() and any(target.iterdir()) and not (target / "console.css").exists():
        raise BundleError(f"{target} holds other files, which the demo might overwrite. Name an empty folder.")
    build_bundle(target / "pagehand", pyodide=pyodide, quick=quick, progress=progress)
    shutil.copytree(WEB / "demo", target, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    return target


def use_server(demo: Path, *, model_name: str) -> None:
    """Have the demo in this folder talk to `/assistant`, and not to its stand-in."""
    (demo / "config.json").write_text(json.dumps({"endpoint": "/assistant", "model": model_name}), "utf-8")
