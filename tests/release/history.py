"""The released commit, taken from git's history, and programs that run under it."""

import io
import os
import shutil
import subprocess
import sys
import tarfile

from tests.support.site import ROOT

COMMIT = "61662ad"
RECORDED = ROOT / "tests/release/recorded"
PROGRAM = ROOT / "tests/release/program.py"


def is_in_history():
    asking = ["git", "cat-file", "-e", f"{COMMIT}^{{commit}}"]
    return bool(shutil.which("git")) and subprocess.run(asking, cwd=ROOT, capture_output=True).returncode == 0


class Release:
    """Unpacks the release into `folder`. It runs on the libraries that are installed for the present code."""

    def __init__(self, folder):
        archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder)
        self.folder = folder
        self._environment = os.environ | {"PYTHONPATH": str(folder / "src")}
        imported = self.run("-c", "import pagehand; print(pagehand.__file__)")
        assert imported.startswith(str(folder)), f"The present package hides the released one: {imported}"

    def start(self, *arguments):
        """Starts Python with the released package in place of the present one."""
        command = [sys.executable, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.folder, env=self._environment, encoding="utf-8", **pipes)

    def run(self, *arguments):
        with self.start(*arguments) as process:
            try:
                output, errors = process.communicate()
            finally:
                process.kill()  # It is still running if the test timed out.
        assert process.returncode == 0, errors
        return output

    def bundle(self, target):
        self.run("-m", "pagehand", "bundle", "--quick", target)
        return target
