"""Builds the static folder that a site serves."""

from pagehand.bundle.build import build_bundle
from pagehand.bundle.cache import BundleError

__all__ = ["BundleError", "build_bundle"]
