"""An app that is built on packages from PyPI, as their guides say."""
