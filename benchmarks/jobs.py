"""A row of a job, beside a Playwright script that takes the same steps on the same site.

`python -m benchmarks.jobs long` enters 500 rows of an xlsx file instead, to see that nothing grows with the rows.
"""

import io
import itertools
import statistics
import sys
import tempfile
from pathlib import Path

import xlsxwriter
from playwright.sync_api import expect, sync_playwright

from benchmarks.measure import compare, heading, new_profile
from pagehand.bundle import build_bundle
from tests.support.job_site import ADD, REACT_STEPS, admin_steps, job_site, products
from tests.support.job_site.user import HEADER, User

ROWS, LONG_ROWS = 12, 500


def as_xlsx(rows):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, (name, *rest) in enumerate([HEADER, *rows]):
            sheet.write_string(number, 0, name)
            sheet.write_row(number, 1, rest)
    return {"name": "New products.xlsx", "mimeType": "application/octet-stream", "buffer": file.getvalue()}


def by_script_in_admin(page, url, name, price, category):
    page.goto(url + ADD)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Price").fill(str(price))
    page.get_by_label("Category").select_option(category)
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_text("was added successfully").wait_for()


def by_script_in_react(page, _url, name, price, category):
    page.get_by_role("button", name="Add product").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Price").fill(str(price))
    page.get_by_role("combobox").click()
    page.get_by_role("option", name=category, exact=True).click()
    page.get_by_role("button", name="Save").click()
    page.get_by_text(f"{name} was saved").wait_for()


def by_job(site, page, start, steps, rows, on_row=lambda: None):
    def model():
        yield "read_page", {}
        yield "run_steps", {"title": "Add the products", "for_each": "SELECT * FROM new_products", "steps": steps}

    site.play(model())
    user = User(page).open(site.url + start)
    user.hand_over(as_xlsx(rows))
    user.press(f"Allow {len(rows)} rows")
    while len(site.products()) < len(rows) and not user.card.count():
        page.wait_for_timeout(2000)
        on_row()
    user.wait_for_end()
    assert site.products() == rows
    return len(user.cards())


def milliseconds_between_rows(site):
    """By the database's own clock. The first two rows warm the caches up, on both sides."""
    return [(later - earlier) * 1000 for earlier, later in itertools.pairwise(site.times_saved()[1:])]


def beside_a_script(site, chromium):
    for name, start, steps, by_script, limit in (
        ("A React form, with no page loads", "/react/", REACT_STEPS, by_script_in_react, 2),
        ("Django's admin, with two page loads", ADD, admin_steps(), by_script_in_admin, 4),
    ):
        times = []
        for is_job in (True, False):
            site.reset()
            with new_profile(chromium) as context:
                page = context.new_page()
                if is_job:
                    by_job(site, page, start, steps, products(ROWS))
                else:
                    page.goto(site.url + start)
                    for row in products(ROWS):
                        by_script(page, site.url, *row)
            times.append(milliseconds_between_rows(site))
        compare(f"{name} / Playwright", *times, "ms", limit)


def long_job(site, chromium):
    """Each row is saved with the button that offers the next empty form, and so loads one page."""
    characters = []
    for count in (25, LONG_ROWS):
        site.reset()
        with new_profile(chromium) as context:
            megabytes, session = [], context.browser.new_browser_cdp_session()

            def measure(session=session, megabytes=megabytes):
                pages = [
                    each
                    for each in session.send("SystemInfo.getProcessInfo")["processInfo"]
                    if each["type"] == "renderer"
                ]
                resident = [int(Path(f"/proc/{each['id']}/statm").read_text().split()[1]) for each in pages]
                megabytes.append(max(resident) * 4096 / 1e6)

            cards = by_job(site, context.new_page(), ADD, admin_steps("Save and add another"), products(count), measure)
        characters.append(site.characters_sent())
        print(
            f"{count} rows: {cards} card, {len(site.provider.requests)} rounds, {characters[-1]:,} characters",
            flush=True,
        )
    times, fifth = milliseconds_between_rows(site), len(megabytes) // 5
    print(f"Characters, against 25 rows: {characters[1] / characters[0]:.2f}x; in all {sum(times) / 1000:.0f} s")
    compare("A row of the last hundred / of the first", times[-100:], times[:100], "ms")
    compare("The page's memory in the last fifth / in the first", megabytes[-fifth:], megabytes[:fifth], "MB")
    print(f"Its median over the whole job: {statistics.median(megabytes):.0f} MB")


def main():
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        bundle = build_bundle(Path(folder) / "pagehand", quick=True)
        with job_site(bundle, Path(folder)) as site:
            heading("Jobs", playwright.chromium)
            (long_job if sys.argv[1:] == ["long"] else beside_a_script)(site, playwright.chromium)


if __name__ == "__main__":
    main()
