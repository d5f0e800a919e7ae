"""The `pagehand` command in a process of its own, and what it leaves on disk."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

# The developer's own mirrors and proxies must not answer in place of a test's sources.
_INHERITED = {
    name: value
    for name, value in os.environ.items()
    if not name.lower().startswith(("npm_config_", "pip_")) and not name.lower().endswith("_proxy")
}
_NO_SOURCES = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "npm_config_offline": "true"}


def _process(arguments, cwd=None, **environment):
    """It can download nothing unless `environment` names a source."""
    chosen = {name: str(value) for name, value in environment.items()}
    command = [sys.executable, "-m", "pagehand", *map(str, arguments)]
    return {"args": command, "cwd": cwd, "env": _INHERITED | _NO_SOURCES | {"PYTHONUTF8": "1"} | chosen}


def pagehand(*arguments, **options):
    return subprocess.run(**_process(arguments, **options), capture_output=True, encoding="utf-8")


@contextmanager
def started(*arguments, **options):
    """Runs a command that serves, and gives the address that it prints."""
    with subprocess.Popen(**_process(arguments, **options), stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def succeeds(*arguments, **options):
    done = pagehand(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done


def refusal(*arguments, **options):
    """What a failing command tells the user."""
    done = pagehand(*arguments, **options)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
