"""Importing a spreadsheet through `admin_save`, beside a plain loop over the same ModelForm.

Run `python -m benchmarks.admin`. It exits with 1 if the import takes over twice as long, or grows faster than its rows.
Times are the process's CPU time, on SQLite. The tool's time runs from the user's message to the model's last reply.
A busy machine stretches CPU time too, so each import is compared with the loops just before and after it.
"""

import gc
import os
import sys
import tempfile
import time
from statistics import median

MOST_RATIO, MOST_GROWTH = 2, 1.2
SIZES, RUNS = (250, 1000), 5


def timed(work):
    gc.collect()
    started = time.process_time()
    work()
    return time.process_time() - started


def measure(size):
    from django.contrib import admin
    from django.db import transaction
    from django.test import RequestFactory

    from tests.django.back_office.depot.models import Category, Part
    from tests.django.back_office.people import Person

    rows = [
        {"name": f"Part {n}", "code": f"P{n}", "price": f"{n}.50", "category": f"Kind {n % 20}"} for n in range(size)
    ]
    boss = Person("boss", is_superuser=True)
    file = boss.attach("parts.csv", "\n".join(map(",".join, [rows[0], *(row.values() for row in rows)])).encode())
    request = RequestFactory().get("/")
    request.user = boss.user

    @transaction.atomic
    def by_loop():
        form = admin.site.get_model_admin(Part).get_form(request)
        for row in rows:
            form(row | {"category": Category.objects.get(name=row["category"]).pk}).save()

    def by_tool():
        boss.do("admin_save", files=[file], model="depot.part", rows_from="SELECT * FROM parts")

    times = []
    for work in (by_loop, by_tool, by_loop):
        times.append(timed(work))
        assert Part.objects.all().delete()[0] == size, boss.result
    before, tool, after = times
    loop = (before + after) / 2
    return loop, tool, tool / loop


def main():
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0)
    from tests.django.back_office.depot.models import Category

    Category.objects.bulk_create(Category(name=f"Kind {number}") for number in range(20))
    measure(20)  # The first call imports and compiles.
    medians = {size: list(map(median, zip(*(measure(size) for _ in range(RUNS)), strict=True))) for size in SIZES}
    print(f"Importing rows with a foreign key by name, median of {RUNS} (at most {MOST_RATIO} times the loop)")
    for size, (loop, tool, ratio) in medians.items():
        print(f"  {size:5,} rows  loop {loop * 1000:6.0f} ms  admin_save {tool * 1000:6.0f} ms  {ratio:.2f} times")
    # The loop grows in line with its rows, so the import does if its ratio to the loop does not grow.
    few, many = (medians[size][2] for size in SIZES)
    return many <= min(MOST_RATIO, few * MOST_GROWTH)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.django.back_office.settings", "SITE_FOLDER": folder}
        sys.exit(0 if main() else 1)
