"""A long reply streamed into the panel below 200 messages, with the loop in the page and on a server."""

import tempfile
import threading
import time
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measure import RUNS, WATCH_FREEZES, bench_site, compare, heading, new_profile, spread
from pagehand.bundle.assistant_site import create_site
from pagehand.server.serve import model_from_environment
from tests.server.support import running_in_thread
from tests.support.provider_server import ProviderServer, Reply, chat_chunk, chat_reply

EARLIER_TURNS, FEW, MANY, LIMIT_MS = 100, 500, 5000, 50
TEXT = (
    "A paragraph with **bold** words, some `code` and a [link](https://example.com/). It goes on for a while, "
    "as replies do.\n\n- One point\n- Another point\n\n```\nprint('a line of code')\n```\n\n"
)
DELTAS = [TEXT[at : at + 5] for at in range(0, len(TEXT), 5)]
CONTEXT = """{appKey: "bench", systemPromptFragment: "Help.", currentPage: "home", userPermissions: [],
    identity: {userId: "u1"}, toolTransport: {kind: "in-process"}}"""
CONNECTIONS = {
    "in the page": f"{{model: {{baseUrl, model: 'm'}}, context: {CONTEXT}}}",
    "on a server": "{endpoint: '/assistant'}",
}
ASK = """async () => {
    longestFreeze = 0;
    await panel.send("Go on");
    await panel.wait();
    const log = panel.element.shadowRoot.querySelector(".log");
    while (!log.lastChild.lastChild?.lastChild?.textContent.endsWith("The end")) await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve, 20));
    return longestFreeze;
}"""


class Pause(threading.Event):
    """The provider waits on events, and this one is over after 2 ms."""

    def wait(self, timeout=None):
        time.sleep(0.002)
        return True


def reply(count, paced):
    deltas = [chat_chunk({"content": delta}) for delta in islice(cycle(DELTAS), count - count % len(DELTAS))]
    deltas += [chat_chunk({"content": "word "})] * (count % len(DELTAS))
    chunks = [part for delta in deltas for part in (delta, Pause())] if paced else [b"".join(deltas)]
    return Reply(chunks=[*chunks, *chat_reply("\n\nThe end").chunks])


def busy_ms(session):
    return 1000 * next(
        m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
    )


def measure(page, provider, connection):
    def mount():
        page.reload()
        return page.evaluate(
            f"""async (baseUrl) => {{
                const api = await pagehand.load(), began = performance.now();
                longestFreeze = 0;
                window.panel = await api.mountAssistant("#chat", {connection});
                await panel.wait();
                const time = performance.now() - began;
                await new Promise((resolve) => setTimeout(resolve, 2500));
                return {{"mount": time, "mount freeze": longestFreeze}};
            }}""",
            provider.base_url,
        )

    mount()
    provider.queue(*[chat_reply(TEXT)] * EARLIER_TURNS)
    page.evaluate(
        f"async () => {{ for (let n = 0; n < {EARLIER_TURNS}; n++) await panel.send('Hi'), await panel.wait() }}"
    )
    session, samples = page.context.new_cdp_session(page), defaultdict(list)
    session.send("Performance.enable")
    for _ in range(RUNS):
        for name, value in mount().items():
            samples[name].append(value)
        for paced in (True, False):
            for count in (FEW, MANY):
                provider.queue(reply(count, paced))
                before = busy_ms(session)
                samples[paced, count, "freeze"].append(page.evaluate(ASK))
                samples[paced, count, "cost"].append(1000 * (busy_ms(session) - before) / count)
    return samples


def report(place, samples):
    print(f"With the loop {place}")
    for paced, pace in ((True, "2 ms apart"), (False, "all at once")):
        freezes = samples[paced, MANY, "freeze"]
        verdict = "within" if max(freezes) <= LIMIT_MS else "OVER"
        print(f"{f'Longest freeze, {MANY:,} deltas {pace}':<58}{spread(freezes, 'ms'):>24}  {verdict} {LIMIT_MS} ms")
        costs = (samples[paced, count, "cost"] for count in (MANY, FEW))
        compare(f"Main thread per delta, {MANY:,} / {FEW}, {pace}", *costs, "µs", 1.2)
    print(f"{'Mounting the panel on that conversation':<58}{spread(samples['mount'], 'ms'):>24}")
    print(f"{'Longest freeze while it mounts':<58}{spread(samples['mount freeze'], 'ms'):>24}\n")


def main():
    with (
        bench_site(quick=True) as (site, chromium),
        ProviderServer() as provider,
        tempfile.TemporaryDirectory() as data,
    ):
        heading("The panel", chromium)
        head = f'<script>{WATCH_FREEZES}</script><script src="/pagehand/pagehand.js"></script>'
        path = site.page('<div id="chat" style="height: 700px; width: 400px"></div>', head).removeprefix(site.url)
        model = model_from_environment(base_url=provider.base_url, model="m", env={})
        with running_in_thread(create_site(folder=site.root, database=Path(data, "chat.db"), model=model)) as url:
            for place, connection in CONNECTIONS.items():
                with new_profile(chromium) as context:
                    page = context.new_page()
                    page.goto(url + path)
                    report(place, measure(page, provider, connection))


if __name__ == "__main__":
    main()
