"""Runs every benchmark, each in a process of its own. Run it while the machine is otherwise idle."""

import subprocess
import sys

for name in sys.argv[1:] or (
    "start",
    "launcher",
    "calls",
    "streams",
    "caching",
    "long_task",
    "rounds",
    "server",
    "panel",
    "page",
    "writes",
    "tables",
    "jobs",
    "admin",
):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
