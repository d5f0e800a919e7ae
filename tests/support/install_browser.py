"""Makes sure that there is a Chromium: the one playwright.config.py finds, or Playwright's, or Debian's."""

import os
import platform
import shutil
import subprocess
import sys

from tests.support.site import PLAYWRIGHT


def succeeds(*command):
    return subprocess.run(command).returncode == 0


def install_from_debian():
    # Ubuntu's package of this name is only a pointer to a snap.
    if not shutil.which("apt-get") or platform.freedesktop_os_release().get("ID") != "debian":
        return False
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if as_root and not shutil.which("sudo"):
        return False
    packages = "chromium", "chromium-headless-shell"
    return succeeds(*as_root, "apt-get", "update") and succeeds(*as_root, "apt-get", "install", "-y", *packages)


def install_from_playwright():
    return succeeds(sys.executable, "-m", "playwright", "install", "--with-deps", "chromium")


if not (PLAYWRIGHT["LAUNCH"]["executable_path"] or install_from_debian() or install_from_playwright()):
    sys.exit("No Chromium could be installed. Install one, and put it on PATH or in PAGEHAND_CHROMIUM.")
