"""Finds the `web` folder: inside the package once built, beside `src` in a checkout."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path


def web_folder() -> Traversable:
    """The folder of the loader, the stylesheets and the demo."""
    packaged = files("pagehand") / "_web"
    return packaged if packaged.is_dir() else Path(__file__).parents[3] / "web"
