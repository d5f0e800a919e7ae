"""Someone who follows a page of the manual to the letter, in an empty folder and a new virtual environment."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from tests.peers.programs import run
from tests.support.manual import BLOCKS

OLLAMA, PORT = "http://localhost:11434/v1", "8000"


class Reader:
    """Two things differ from the page: the model is at `model_url`, and the site is on a free port."""

    def __init__(self, home, clone, model_url):
        self.folder, self._log = home / "project", home / "server.log"
        (self.folder / "path/to").mkdir(parents=True)
        (self.folder / "path/to/pagehand").symlink_to(clone)
        run(sys.executable, "-m", "venv", home / "venv")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._model_url = model_url
        # NiceGUI behaves differently when it finds itself under pytest.
        self._environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("PYTEST", "PAGEHAND_MODEL"))
        }
        self._environment |= {"PATH": f"{home / 'venv/bin'}:{os.environ['PATH']}", "PIP_COMPILE": "0"}

    def type(self, commands):
        """Run these lines in a shell, and give what they print."""
        return run("bash", "-ec", commands, cwd=self.folder, env=self._environment)

    def save(self, name, text, is_appended=False):
        (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{file.read_text('utf-8')}\n{text}" if is_appended else text, "utf-8")

    @contextmanager
    def follow(self, page):
        """Save each file and type each command. The last line of the block marked `serve` starts the site.

        Gives the site's address, once it listens.
        """
        for block in (block for block in BLOCKS if block.page == page and block.is_an_instruction):
            source = block.source.replace(PORT, str(self._port)).replace(OLLAMA, self._model_url)
            if block.file:
                self.save(block.file, source, block.is_appended)
                continue
            lines = source.splitlines()
            if block.marker == "serve":
                start = lines.pop()
            self.type("\n".join(lines))
        with self._serving(start):
            yield f"http://127.0.0.1:{self._port}"

    @contextmanager
    def _serving(self, command):
        options = {"cwd": self.folder, "env": self._environment, "start_new_session": True}
        with (
            self._log.open("w") as log,
            subprocess.Popen(["bash", "-c", command], stdout=log, stderr=log, **options) as server,
        ):
            try:
                while not self._is_listening():
                    assert server.poll() is None, "The site did not start"
                    time.sleep(0.1)
                yield
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(server.pid, signal.SIGKILL)  # A development server reloads through a second process.
                print(self._log.read_text("utf-8"))

    def _is_listening(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
            return True
        return False
