"""A stock Django admin, with pagehand's loader in its base template. Tests that use it are marked `peers`.

It runs in a process of its own, since Django's settings are global. Every request is signed in as a superuser.
"""

import json
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import urlopen

from tests.support.site import LOADER, ROOT


class AdminSite:
    """Suppliers are at /admin/shop/supplier/ and orders at /admin/shop/order/. See shop/records.py for what they hold."""

    def __init__(self, url):
        self.url = url

    def records(self):
        """`{"suppliers": [...], "orders": [...]}`, from the database."""
        with urlopen(f"{self.url}/records") as reply:
            return json.load(reply)

    def reset(self):
        """Puts the database back as it was at the start."""
        urlopen(f"{self.url}/reset", data=b"").close()


@contextmanager
def admin_site(bundle, folder, head=LOADER):
    """Serves `bundle` at /pagehand/, and keeps its database in `folder`. `head` goes into every page's head."""
    command = [sys.executable, "-m", "tests.support.admin_site.serve", bundle, folder, head]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = process.stdout.readline().strip()
            assert port, "Django did not start"
            yield AdminSite(f"http://127.0.0.1:{port}")
        finally:
            process.terminate()
