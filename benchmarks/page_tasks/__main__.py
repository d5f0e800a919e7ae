"""Lets a model, or a person, do fifteen tasks with the page actions alone, one command a round.

python -m benchmarks.page_tasks serve [TASK...]    holds the pages, and prints the transcript and the scores
python -m benchmarks.page_tasks start              gives the next task, and the tools with the first
python -m benchmarks.page_tasks call NAME JSON...  calls one tool, or several in one round
python -m benchmarks.page_tasks reply TEXT         answers the user, which ends the task
"""

import json
import sys
import tempfile
from multiprocessing.connection import Client, Listener
from pathlib import Path

ADDRESS = str(Path(__file__).parents[2] / ".venv" / "page-tasks.socket")


def serve(*numbers):
    # Imported here, since the other commands are run once a round and must start quickly.
    from benchmarks.measure import bench_site
    from benchmarks.page_tasks.session import Session
    from benchmarks.page_tasks.tasks import TASKS
    from tests.support.admin_site import admin_site
    from tests.support.page_assistant import assistant_head
    from tests.support.provider_server import ProviderServer
    from tests.support.site import PLAYWRIGHT

    Path(ADDRESS).unlink(missing_ok=True)
    with (
        bench_site(quick=True) as (site, chromium),
        ProviderServer() as provider,
        tempfile.TemporaryDirectory() as folder,
        admin_site(site.root / "pagehand", folder, assistant_head(provider)) as admin,
        chromium.launch(**PLAYWRIGHT["TEST_LAUNCH"]) as browser,
        Listener(ADDRESS) as listener,
    ):
        session = Session(browser, site, admin, provider, map(int, numbers) if numbers else range(1, len(TASKS) + 1))
        commands = {"start": session.start, "call": session.call, "reply": session.reply}
        print("Ready", flush=True)
        while not session.is_over:
            with listener.accept() as connection:
                command, *arguments = connection.recv()
                try:
                    answer = commands[command](*arguments)
                except Exception as error:
                    answer = f"The command failed: {error!r}"
                print(f"> {command} {' '.join(arguments)}\n{answer}\n", flush=True)
                connection.send(answer)
        for score in session.scores:
            print(json.dumps(score, ensure_ascii=False))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[1] == "serve":
        serve(*sys.argv[2:])
    else:
        with Client(ADDRESS) as server:
            server.send(sys.argv[1:])
            print(server.recv())
