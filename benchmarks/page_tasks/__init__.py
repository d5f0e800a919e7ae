"""Whole tasks on real pages, for a model that sees only the tools' descriptions and results. See `__main__.py`."""
