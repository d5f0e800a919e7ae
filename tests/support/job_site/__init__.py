"""A Django site for whole jobs: a stock admin and a React page over one table, with the assistant's tag on both.

It runs in a process of its own, which a test may kill and start again. Every request is signed in as a superuser.
"""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from decimal import Decimal

from tests.support.libraries import built_page
from tests.support.page_assistant import latest_responses
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import ROOT

LIST, ADD = "/admin/stock/product/", "/admin/stock/product/add/"
CATEGORIES = ["Chairs", "Desks", "Lamps", "Lamp shades", "Shelves"]
FILLS = [{"do": "fill", "target": {"name": name}, "value": {"column": name}} for name in ("Name", "Price", "Category")]


def admin_steps(button="Save"):
    saving = {"do": "click", "target": {"name": button, "role": "button"}}
    return [{"do": "open", "value": ADD}, *FILLS, saving, {"do": "expect", "value": "was added successfully"}]


REACT_STEPS = [
    {"do": "click", "target": {"name": "Add product"}},
    *FILLS,
    {"do": "click", "target": {"name": "Save"}},
    {"do": "expect", "value": "was saved"},
]


def products(count):
    """Rows of (name, price, category), with the characters that careless code would mangle."""
    names = ["Café chair {}", 'Desk {}, 60" wide', "Lamp {} <b>&amp;", "=Shelf {}", "00{}"]
    return [(names[n % 5].format(n + 1), Decimal(n * 137 + 1999) / 100, CATEGORIES[n % 5]) for n in range(count)]


class JobSite:
    def __init__(self, provider, options):
        self.provider, self._options = provider, options
        self.start()

    def start(self):
        command = [sys.executable, "-m", "tests.support.job_site.serve", json.dumps(self._options, default=str)]
        self._process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
        self._options["port"] = int(self._process.stdout.readline())
        self.url = f"http://127.0.0.1:{self._options['port']}"

    def kill(self):
        with self._process:
            self._process.kill()

    def products(self):
        rows = self._sql("SELECT name, price, category FROM stock_product ORDER BY id")
        return [(name, Decimal(str(price)), category) for name, price, category in rows]

    def leaflets(self):
        """Each one's name, and its stored file's name and bytes."""
        media, rows = (
            self._options["database"].parent / "media",
            self._sql("SELECT name, file FROM stock_leaflet ORDER BY id"),
        )
        return [(name, file, (media / file).read_bytes()) for name, file in rows]

    def times_saved(self):
        return [seconds for (seconds,) in self._sql("SELECT saved_at FROM stock_product ORDER BY id")]

    def reset(self):
        self._sql("DELETE FROM stock_product")
        self.provider.requests.clear()

    def play(self, plan):
        """Makes a generator the model. It yields each call, and is sent its response. Gives the list of those."""
        responses = []

        def model(request):
            responses.extend(latest := latest_responses(request))
            try:
                call = plan.send(latest[0] if latest else None)
            except StopIteration:
                return chat_reply("That is all.")
            return chat_reply(calls=[call], call_id=lambda _: f"call_{len(self.provider.requests)}")

        self.provider.otherwise = model
        return responses

    def characters_sent(self):
        """Those of the messages of all the model's requests."""
        return sum(len(json.dumps(each.json["messages"], ensure_ascii=False)) for each in self.provider.requests)

    def _sql(self, statement):
        with closing(sqlite3.connect(self._options["database"], timeout=20)) as database, database:
            return database.execute(statement).fetchall()


@contextmanager
def job_site(bundle, folder):
    with ProviderServer() as provider:
        options = {"bundle": bundle, "database": folder / "site.db", "model_url": provider.base_url, "port": 0}
        site = JobSite(provider, options | {"static": {"react": built_page("mui-products")}})
        try:
            yield site
        finally:
            site.kill()
