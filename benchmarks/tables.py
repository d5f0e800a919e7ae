"""A large file attached, queried and handed back, with the loop in the page and on a server.

It reports how the time grows from 10,000 rows to 100,000, and the longest that the page, or the server's loop, stood still.
"""

import asyncio
import csv
import datetime
import io
import tempfile
import time
from pathlib import Path

from benchmarks.measure import WATCH_FREEZES, bench_site, new_profile
from benchmarks.panel import CONNECTIONS
from pagehand.bundle.assistant_site import create_site
from pagehand.server.serve import model_from_environment
from tests.server.support import running_in_thread
from tests.support.files import workbook
from tests.support.provider_server import ProviderServer, chat_reply

SIZES = (100, 10_000, 100_000)  # The first only fetches the code.
WATCHED = """async (arg) => {
    const file = arg?.name && new File([await (await fetch(arg.url)).blob()], arg.name), began = performance.now();
    await new Promise((resolve) => setTimeout(resolve, 20));
    longestFreeze = 0;
    WORK;
    await new Promise((resolve) => setTimeout(resolve, 20));
    return [performance.now() - began, longestFreeze];
}"""
ATTACH = WATCHED.replace("WORK", "if (!await panel.attach(file)) throw new Error(panel.getState().attachmentError)")
ASK = WATCHED.replace(
    "WORK",
    """await panel.send("Go"); await panel.wait();
    const {result} = panel.getState().steps.at(-1);
    if (!result.includes(arg.expected)) throw new Error(result)""",
)
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def files_of(count):
    first = datetime.date(2024, 1, 1)
    rows = [["Order", "Customer", "Price", "Count", "Due", "Status"]] + [
        [f"PO-{n}", f"Café {n % 5000}", n * 37 % 9973 / 100, n % 40, first + datetime.timedelta(n % 700), "open"]
        for n in range(count)
    ]
    csv.writer(text := io.StringIO()).writerows(rows)
    return {"csv": text.getvalue().encode(), "xlsx": workbook(Orders=rows)}


class WatchedLoop:
    """Wraps an ASGI app, and notes the longest gap between the ticks of a fast timer on its event loop."""

    def __init__(self, app):
        self.app, self.longest_ms, self._ticking = app, 0, None

    async def __call__(self, scope, receive, send):
        self._ticking = self._ticking or asyncio.ensure_future(self._tick())
        await self.app(scope, receive, send)
        if scope["type"] == "lifespan":
            self._ticking.cancel()

    async def _tick(self):
        while True:
            before = time.monotonic()
            await asyncio.sleep(0.004)
            self.longest_ms = max(self.longest_ms, 1000 * (time.monotonic() - before))


def measure(page, provider, server, count):
    def watched(script, arg):
        server.longest_ms = 0
        return *page.evaluate(script, arg), server.longest_ms

    def query(expected, **args):
        provider.queue(chat_reply(calls=[("query_tables", args)]), chat_reply("Done"))
        return watched(ASK, {"expected": expected})

    page.evaluate("panel.newConversation()")
    found = {
        f"Attach {kind}": watched(ATTACH, {"url": f"/{count}.{kind}", "name": f"{kind}.{kind}"})
        for kind in ("csv", "xlsx")
    }
    found["Group and sort"] = query(
        "row_count", sql="SELECT Customer, sum(Price * Count) FROM csv GROUP BY 1 ORDER BY 2"
    )
    for kind in ("csv", "xlsx"):
        found[f"Write {kind}"] = query(f'"row_count":{count}', sql="SELECT * FROM xlsx", download=f"all.{kind}")
    if count == SIZES[-1]:
        found["An endless query"] = query("was stopped", sql=ENDLESS)
    return found


def main():
    with (
        bench_site(quick=True) as (site, chromium),
        ProviderServer() as provider,
        tempfile.TemporaryDirectory() as data,
    ):
        for count in SIZES:
            for kind, content in files_of(count).items():
                site.file(f"{count}.{kind}", content)
        head = f'<script>{WATCH_FREEZES}</script><script src="/pagehand/pagehand.js"></script>'
        path = site.page('<div id="chat" style="height: 700px; width: 400px"></div>', head).removeprefix(site.url)
        model = model_from_environment(base_url=provider.base_url, model="m", env={})
        server = WatchedLoop(create_site(folder=site.root, database=Path(data, "chat.db"), model=model))
        with running_in_thread(server) as url:
            for place, connection in CONNECTIONS.items():
                with new_profile(chromium) as context:
                    (page := context.new_page()).goto(url + path)
                    mount = f"window.panel = await (await pagehand.load()).mountAssistant('#chat', {connection})"
                    page.evaluate(f"async (baseUrl) => void ({mount})", provider.base_url)
                    _, few, many = (measure(page, provider, server, count) for count in SIZES)
                print(
                    f"\nWith the loop {place:<14}{'100,000 rows':>14}{'/ 10,000':>10}{'page still':>12}{'loop still':>12}"
                )
                for name, (took, page_still, loop_still) in many.items():
                    growth = f"{took / few[name][0]:.1f}x" if name in few else ""
                    print(
                        f"{name:<28}{took:>11.0f} ms{growth:>10}{page_still:>9.0f} ms{loop_still:>9.0f} ms", flush=True
                    )


if __name__ == "__main__":
    main()
