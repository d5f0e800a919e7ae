"""Drives a turn from a page, through a `Backend`. It never imports the engine, which may be on another machine."""
