"""The user's cache of downloads and slow build steps. An entry appears whole or not at all."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Progress = Callable[[str], object]


class BundleError(Exception):
    """The bundle cannot be built. The message says what to do."""


def cache_folder() -> Path:
    """Where the cache is: PAGEHAND_CACHE, or else the usual place on this system."""
    if chosen := os.environ.get("PAGEHAND_CACHE"):
        return Path(chosen).absolute()
    return (
        Path(os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache") / "pagehand"
    )


def digest(*parts: bytes) -> str:
    """A short hash of some content, for the name of a file or of a cache entry."""
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:12]


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """The folder `name`, which `fill` is asked to make if it is not there yet."""
    entry = cache_folder() / name
    if entry.is_dir():
        return entry
    with _turn_to_make(entry), tempfile.TemporaryDirectory(dir=entry.parent, prefix="partial-") as scratch:
        if not entry.is_dir():
            (draft := Path(scratch) / "entry").mkdir()
            fill(draft)
            try:
                draft.rename(entry)
            except OSError:
                if not entry.is_dir():  # Otherwise a build that did not wait its turn has made the same content.
                    raise
    return entry


@contextmanager
def _turn_to_make(entry: Path) -> Iterator[None]:
    """Wait for any other process that is making this entry. Windows has no such lock, and there both do the work."""
    try:
        (locks := entry.parent / "locks").mkdir(parents=True, exist_ok=True)
        lock = (locks / entry.name).open("w")
    except OSError as error:
        raise BundleError(f"The cache cannot be written ({error}). Set PAGEHAND_CACHE to a folder that can.") from None
    with lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def run(command: Sequence[str | Path], failure: str, folder: Path | None = None, given: str = "") -> str:
    """Run a program in `folder`, with `given` as its input, and give its output.

    If it fails, raise a BundleError with `failure` and the end of what it reported.
    """
    program = shutil.which(command[0]) or command[0]  # Windows finds npm.cmd only this way.
    done = subprocess.run(
        [program, *command[1:]], cwd=folder, input=given, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        lines = [line[:300] for line in done.stderr.strip().splitlines()]
        raise BundleError("\n".join([failure, *lines[-25:]]))
    return done.stdout
