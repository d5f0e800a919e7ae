"""Running outside programs, and finding the docs' examples for them."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx

from pagehand.bundle.cache import cached
from tests.support.manual import example as example
from tests.support.site import ROOT

NICEGUI = "nicegui==3.18.0"


def run(*command, cwd=None, env=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


@contextmanager
def running_nicegui(bundle, folder, head):
    """Gives the address of `nicegui_site.py`, whose pages have this in their head."""
    packages = cached(
        f"test-{NICEGUI}", lambda target: run(sys.executable, "-m", "pip", "install", "--target", target, NICEGUI)
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # NiceGUI behaves differently when it finds itself under pytest.
    env = {name: value for name, value in os.environ.items() if "PYTEST" not in name} | {"PYTHONPATH": str(packages)}
    command = [sys.executable, "-S", ROOT / "tests/peers/nicegui_site.py", str(port), bundle, head]
    with subprocess.Popen(command, env=env, cwd=folder) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def arrived_at(address):
    """What the NiceGUI app has been sent since this was last asked."""
    return httpx.get(f"{address}/arrived", trust_env=False).json()
