"""Ids from the operating system: a memory snapshot would freeze any generator's state."""

import os


def new_id(prefix: str = "") -> str:
    """A random id that starts with `prefix`."""
    return prefix + os.urandom(12).hex()
