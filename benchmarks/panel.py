"""A long reply streamed into the panel below 200 messages, with the loop in the page and on a server."""

import tempfile
import threading
import time
from collections import defaultdict
from itertools import cycle, islice, product
from pathlib import Path

from benchmarks.measure import RUNS, bench_site, compare, heading, new_profile, spread
from pagehand.bundle.assistant_site import create_site
from pagehand.server.serve import model_from_environment
from tests.server.support import running_in_thread
from tests.support.provider_server import ProviderServer, Reply, chat_chunk, chat_reply

EARLIER_TURNS, FEW, MANY = 100, 500, 5000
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
# The browser reports each task over 50 ms. A timer's gaps would overstate: frames that follow one another starve it.
WATCH_TASKS = """
    const longTasks = [];
    new PerformanceObserver((list) => longTasks.push(...list.getEntries())).observe({type: "longtask"});
    async function longTasksOf(work) {
        const settle = () => new Promise((resolve) => setTimeout(resolve, 200));
        await settle();
        longTasks.length = 0;
        await work();
        await settle();
        return longTasks.map((task) => task.duration);
    }
    async function drawn(isDone) {
        const log = panel.element.shadowRoot.querySelector(".log"), deadline = performance.now() + 60_000;
        while (!isDone(log)) {
            if (performance.now() > deadline) throw new Error("The panel did not finish drawing");
            await new Promise((resolve) => setTimeout(resolve, 50));
        }
    }
"""
BLOCK_A_FRAME = """longTasksOf(() => new Promise((resolve) => requestAnimationFrame(() => {
    for (const end = performance.now() + 55; performance.now() < end; );
    resolve();
})))"""
MOUNT = """async (baseUrl) => {
    const api = await pagehand.load();
    let time;
    const tasks = await longTasksOf(async () => {
        const began = performance.now();
        window.panel = await api.mountAssistant("#chat", CONNECTION);
        await panel.wait();
        time = performance.now() - began;
        const count = panel.getState().messages.length;
        await drawn((log) => log.childElementCount === count);
    });
    return [time, tasks];
}"""
ASK = """longTasksOf(async () => {
    await panel.send("Go on");
    await panel.wait();
    await drawn((log) => log.lastChild.textContent.includes("The end"));
})"""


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


def measure(page, provider, connection, samples):
    mount = MOUNT.replace("CONNECTION", connection)
    page.evaluate(mount, provider.base_url)
    provider.queue(*[chat_reply(TEXT)] * EARLIER_TURNS)
    page.evaluate(
        f"async () => {{ for (let n = 0; n < {EARLIER_TURNS}; n++) await panel.send('Hi'), await panel.wait() }}"
    )
    page.reload()
    took, tasks = page.evaluate(mount, provider.base_url)
    samples["mount"].append(took)
    samples["mount tasks"].append(tasks)
    if not page.evaluate(BLOCK_A_FRAME):
        raise SystemExit("The browser did not report a task that was too long on purpose")
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    for paced, count in product((True, False), (FEW, MANY)):
        provider.queue(reply(count, paced))
        before = busy_ms(session)
        samples[paced, count, "tasks"].append(page.evaluate(ASK))
        samples[paced, count, "cost"].append(1000 * (busy_ms(session) - before) / count)


def report_tasks(name, runs):
    tasks = [task for run in runs for task in run]
    longest = f", the longest {max(tasks):.0f} ms" if tasks else ""
    print(f"{f'Tasks over 50 ms, {name}':<58}{f'{len(tasks)} in {len(runs)} runs':>24}{longest}")


def report(place, samples):
    print(f"With the loop {place}")
    for paced, pace in ((True, "2 ms apart"), (False, "all at once")):
        report_tasks(f"{MANY:,} deltas {pace}", samples[paced, MANY, "tasks"])
        costs = (samples[paced, count, "cost"] for count in (MANY, FEW))
        compare(f"Main thread per delta, {MANY:,} / {FEW}, {pace}", *costs, "µs", 1.2)
    report_tasks("while it mounts", samples["mount tasks"])
    print(f"{'Mounting the panel on that conversation':<58}{spread(samples['mount'], 'ms'):>24}\n")


def main():
    with (
        bench_site(quick=True) as (site, chromium),
        ProviderServer() as provider,
        tempfile.TemporaryDirectory() as data,
    ):
        heading("The panel", chromium)
        head = f'<script>{WATCH_TASKS}</script><script src="/pagehand/pagehand.js"></script>'
        path = site.page('<div id="chat" style="height: 700px; width: 400px"></div>', head).removeprefix(site.url)
        model = model_from_environment(base_url=provider.base_url, model="m", env={})
        # All runs are one user's, who would otherwise meet the limit on messages.
        app = create_site(folder=site.root, database=Path(data, "chat.db"), model=model, messages_per_hour=10**6)
        with running_in_thread(app) as url:
            samples = {place: defaultdict(list) for place in CONNECTIONS}
            for _, (place, connection) in product(range(RUNS), CONNECTIONS.items()):
                with new_profile(chromium) as context:
                    page = context.new_page()
                    page.goto(url + path)
                    measure(page, provider, connection, samples[place])
    for place in CONNECTIONS:
        report(place, samples[place])


if __name__ == "__main__":
    main()
