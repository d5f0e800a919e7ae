"""A stock Wagtail with autosave, and pagehand's loader in its admin. Tests that use it are marked `peers`.

Wagtail is installed once into pagehand's cache. It runs in a process of its own, since Django's settings are global.
Every request is signed in as a superuser.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import urlopen

from pagehand.bundle.cache import cached, digest
from tests.support.site import LOADER, ROOT

WAGTAIL = ("wagtail==8.1.1", "django==5.2.20")


class WagtailSite:
    """It has one story, whose form is at `edit_url`, and two images. See stories/records.py for what they hold."""

    def __init__(self, url):
        self.url = url

    @property
    def edit_url(self):
        """It changes with each `reset`."""
        return f"{self.url}/admin/pages/{self.records()['id']}/edit/"

    def records(self):
        """From the database: the story as it is `live`, its latest `draft`, its count of `revisions`, and `images`."""
        with urlopen(f"{self.url}/records") as reply:
            return json.load(reply)

    def reset(self):
        """Puts the story and the images back as they were at the start."""
        urlopen(f"{self.url}/reset", data=b"").close()


@contextmanager
def wagtail_site(bundle, folder, head=LOADER):
    """Serves `bundle` at /pagehand/, and keeps its database in `folder`. `head` goes into every admin page's head."""

    def install(target):
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", target, *WAGTAIL], check=True)

    packages = cached(f"test-wagtail-{digest(repr((WAGTAIL, sys.version)).encode())}", install)
    command = [sys.executable, "-m", "tests.support.wagtail_site.serve", folder, bundle, head]
    environment = os.environ | {"PYTHONPATH": str(packages)}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = process.stdout.readline().strip()
            assert port, "Wagtail did not start"
            yield WagtailSite(f"http://127.0.0.1:{port}")
        finally:
            process.terminate()
