"""Finds the `web` folder, which is inside the package once built and beside `src` in a checkout, and the bundle."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path


def web_folder() -> Traversable:
    """The folder of the loader, the stylesheets and the demo."""
    packaged = files("pagehand") / "_web"
    return packaged if packaged.is_dir() else Path(__file__).parents[3] / "web"


def ready_bundle() -> Path | None:
    """The default bundle, if this installation came from a wheel that holds it, as `make dist` builds."""
    folder = Path(__file__).parents[1] / "_bundle"
    return folder if folder.is_dir() else None
