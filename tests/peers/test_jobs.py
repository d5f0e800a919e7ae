"""Whole jobs on a stock Django admin and on a React form, judged by the site's database."""

import random
import time
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from tests.support.files import PDF
from tests.support.job_site import ADD, LIST, REACT_STEPS, admin_steps, job_site, products
from tests.support.job_site.user import User, as_csv

pytestmark = pytest.mark.peers

ALL_ROWS = "SELECT Name, Price, Category FROM new_products"
#: Where each kind of job begins, and its steps.
WAYS = {"admin": (ADD, admin_steps()), "react": ("/react/", REACT_STEPS)}


@pytest.fixture(scope="module")
def _site(bundle, tmp_path_factory):
    with job_site(bundle, tmp_path_factory.mktemp("jobs")) as site:
        yield site


@pytest.fixture
def site(_site):
    _site.reset()
    return _site


def job(steps, query=ALL_ROWS):
    return "run_steps", {"title": "Add the products", "for_each": query, "steps": steps}


def look_and_run(steps):
    yield "read_page", {}
    yield job(steps)


def counts(response):
    return [response["result"][key] for key in ("done", "failed", "unknown", "not_run")]


@pytest.mark.parametrize("way", WAYS)
def test_25_rows_take_one_card_and_arrive_exactly(site, page, way):
    start, steps = WAYS[way]
    responses = site.play(look_and_run(steps))
    user = User(page).open(site.url + start)
    user.hand_over(as_csv(rows := products(25)))
    expect(user.card.locator("tbody tr")).to_have_count(25)
    assert site.products() == []
    user.press("Allow 25 rows")
    user.wait_for_end()

    assert site.products() == rows
    assert (responses[-1]["ok"], counts(responses[-1])) == (True, [25, 0, 0, 0])
    assert user.cards() == ["Run the job “Add the products” for 25 rows?"]
    assert len(site.provider.requests) == 3
    assert site.characters_sent() < 60_000
    expect(user.root.locator(".steps li").last).to_contain_text("25 rows are done.")
    expect(user.bar).to_have_count(0)


@pytest.mark.parametrize("way", WAYS)
def test_a_refused_row_stops_the_job_with_the_sites_words_until_it_is_skipped_or_mended(site, page, way):
    start, steps = WAYS[way]
    rows = products(5)
    rows[1], rows[3] = ("Withdrawn stool", *rows[1][1:]), (rows[3][0], -4, rows[3][2])

    def model():
        table = (yield job(steps))["result"]["table"]
        yield job(steps, f"SELECT Name, abs(Price) AS Price, Category FROM {table} WHERE row > 2 AND outcome <> 'done'")

    responses = site.play(model())
    user = User(page).open(site.url + start)
    user.hand_over(as_csv(rows))
    user.press("Allow 5 rows")
    expect(user.card).to_contain_text("Row 2 failed.")
    expect(user.card).to_contain_text("This product is no longer sold.")
    assert site.products() == rows[:1]
    user.press("Skip it")
    expect(user.card).to_contain_text("Row 4 failed.")
    expect(user.card).to_contain_text("Ensure this value is greater than or equal to 0.")
    user.press("Stop the job")
    user.press("Allow 2 rows")
    user.wait_for_end()

    assert [(each["ok"], counts(each)) for each in responses] == [(False, [2, 2, 0, 1]), (True, [2, 0, 0, 0])]
    assert "Ensure this value" in responses[0]["result"]["outline"]
    assert site.products() == [rows[0], rows[2], (rows[3][0], 4, rows[3][2]), rows[4]]


def test_a_save_that_the_admin_refuses_is_not_done_though_the_job_expects_no_text(site, page):
    def model():
        for title, price in [("Add it", 5), ("Add it again", -4)]:
            values = {"Name": "Desk", "Price": price, "Category": "Desks"}
            fills = [{"do": "fill", "target": {"name": name}, "value": value} for name, value in values.items()]
            yield "run_steps", {"title": title, "steps": [admin_steps()[0], *fills, admin_steps()[-2]]}

    responses = site.play(model())
    user = User(page).open(site.url + LIST)
    user.hand_over(as_csv(products(1)))
    for title in ("Add it”", "Add it again"):
        expect(user.card).to_contain_text(title)
        user.press("Allow")
    user.wait_for_end()
    assert ([counts(each) for each in responses], len(site.products())) == ([[1, 0, 0, 0], [0, 1, 0, 0]], 1)


def test_the_bar_pauses_and_stops_a_job_while_python_is_starting(site, page):
    site.play(look_and_run(admin_steps()))
    user = User(page).open(site.url + LIST)
    user.hand_over(as_csv(rows := products(25)))
    user.press("Allow 25 rows")
    user.bar.get_by_role("button", name="Pause").dispatch_event("pointerdown")
    expect(user.card).to_contain_text("The job is paused.")
    at_pause = site.products()
    page.reload()
    user.press("Go on")
    expect(user.bar).to_contain_text(f"Row {len(at_pause) + 2} of 25. About")
    user.bar.get_by_role("button", name="Stop").dispatch_event("pointerdown")
    step = user.root.locator(".steps li").last
    expect(step).to_have_attribute("data-status", "stopped")
    entered = site.products()
    assert len(at_pause) < len(entered) < 6
    assert entered == rows[: len(entered)]
    expect(step).to_contain_text(f"{25 - len(entered)} rows were not run.")


@pytest.mark.parametrize("way", ["reload", "address", "link"])
def test_no_step_is_taken_on_a_page_that_came_in_place_of_the_one_that_the_job_asked_for(site, page, way):
    responses = site.play(call for call in [job(admin_steps())])
    # This form has a Name and a Save too.
    user = User(page).open(other := site.url + "/admin/auth/group/add/")
    user.hand_over(as_csv(rows := products(1)))
    if way == "link":
        # The page arrives, and the user leaves it before its Python has started.
        page.route("**/*.wasm", lambda route: None, times=1)
        with page.expect_request("**/*.wasm"):
            user.press("Allow 1 row")
        page.locator("#nav-sidebar a[href$='/group/add/']").click()
    else:
        page.route(site.url + ADD, lambda route: None, times=1)
        with page.expect_request(site.url + ADD):
            user.press("Allow 1 row")
        with suppress(Error):  # Playwright takes the end of the job's load for the failure of its own.
            page.reload() if way == "reload" else page.goto(other)
    if way != "reload":
        expect(user.card).to_contain_text("The job is paused.")
        expect(page.get_by_label("Name")).to_have_value("")
        user.press("Go on")
    user.wait_for_end()
    assert (counts(responses[0]), site.products()) == ([1, 0, 0, 0], rows)


# The server takes any product. What the page sends, and shows, depends on the name.
MISLEADING_FORM = """document.body.innerHTML = `<label>Name <input id=title></label><button id=save>Save</button>
    <label data-pagehand=ask>Urgent <input type=checkbox></label><p id=note>Saved</p>`;
save.onclick = async () => {
    const name = title.value, body = JSON.stringify({name, price: name === "hasty" ? -1 : 1, category: "Desks"});
    if (name !== "silent") note.textContent = "";
    if (name === "hasty") note.textContent = "Saved hasty";
    if (name === "wiping") await fetch("/api/products", {method: "PUT", body}).catch(() => {});
    else if ((await fetch("/api/products", {method: "POST", body})).ok && name !== "silent") note.textContent = "Saved";
}"""


def test_a_yes_covers_no_new_kind_of_write_and_no_marked_control_and_success_is_never_presumed(site, page):
    names = ["first", "silent", "hasty", "wiping", "last"]
    steps = [{"do": "fill", "target": {"name": "Name"}, "value": {"column": "Name"}}, *REACT_STEPS[-2:-1]]

    def model():
        yield job([*steps, {"do": "expect", "value": "Saved"}])
        yield "run_steps", {"title": "Hurry", "steps": [{"do": "fill", "target": {"name": "Urgent"}, "value": True}]}

    responses = site.play(model())
    user = User(page).open(f"{site.url}/react/")
    page.evaluate(f"() => {{ {MISLEADING_FORM} }}")
    user.hand_over(as_csv([(name, 1, "Desks") for name in names]))
    user.press("Allow 5 rows")
    for asked, button in [
        ("Row 2 may or may not have been saved", "Skip it"),
        ("Row 3 failed.", "Skip it"),
        ("makes the page send PUT /api/products", "Don't allow"),
        ("Row 4 failed.", "Skip it"),
        ("Run the job “Hurry”?", "Allow"),
        ("needs a yes of its own: Set “Urgent” to Yes", "Don't allow"),
    ]:
        expect(user.card).to_contain_text(asked)
        user.press(button)
    user.wait_for_end()
    assert [name for name, *_ in site.products()] == ["first", "silent", "last"]
    assert [counts(each) for each in responses] == [[2, 2, 1, 0], [0, 1, 0, 0]]
    expect(page.get_by_label("Urgent")).not_to_be_checked()


@pytest.mark.parametrize("seed", [1, 2])
def test_no_row_is_entered_twice_whatever_befalls_the_tabs_and_the_server(site, caching_context, seed):
    chance, rows = random.Random(seed), products(10)
    responses = site.play(look_and_run(admin_steps("Save and add another")))
    users = [User(caching_context.new_page()).open(site.url + ADD)]
    users[0].hand_over(as_csv(rows))
    users[0].press("Allow 10 rows")

    def open_another_tab():
        users.append(user := User(caching_context.new_page()).open(site.url + LIST))
        user.button("Past conversations").click()
        user.root.locator(".choose").first.click()

    def close_tab():
        # Chromium ignores a request to close that comes just as a page arrives, and a plain `close` then never returns.
        page = users.pop(0).page
        while not page.is_closed():
            with suppress(Error):
                page.close(run_before_unload=True)
                page.wait_for_timeout(200)
        if not users:
            open_another_tab()

    def kill_server():
        site.kill()
        site.start()

    def go_on_until(is_time):
        """The user says yes to going on, and leaves the browser's error page by the site's address."""
        deadline = time.monotonic() + 90
        while not (is_time() or len(responses) == 2):
            assert time.monotonic() < deadline, "The job is stuck"
            for user in users:
                with suppress(Error):
                    if not user.page.evaluate("Boolean(window.pagehand) || document.readyState === 'loading'"):
                        user.page.goto(site.url + LIST)
                    for button in user.card.locator("[part=approve]").all():
                        button.click(timeout=1000)
                    user.page.wait_for_timeout(50)

    reload, back = (
        (lambda: users[0].page.reload(wait_until="commit")),
        (lambda: users[0].page.evaluate("history.back()")),
    )
    mishaps = [reload, reload, back, back, open_another_tab, close_tab, kill_server]
    for mishap in chance.sample(mishaps, len(mishaps)):
        entered, moment = len(site.products()), time.monotonic() + chance.uniform(0, 1.5)
        # Half of them come just as a row is being written.
        go_on_until(
            (lambda n=entered: len(site.products()) > n)
            if chance.random() < 0.5
            else (lambda at=moment: time.monotonic() > at)
        )
        with suppress(Error):
            mishap()
    go_on_until(lambda: False)

    result, entered = responses[1]["result"], site.products()
    doubtful = {rows[each["row"] - 1]: each["outcome"] for each in result.get("rows", [])}
    assert (result["not_run"], set(doubtful.values()) - {"unknown"}) == (0, set())
    assert entered == [row for row in rows if row in entered]
    assert set(entered) | doubtful.keys() == set(rows)


def test_each_row_gets_the_attached_file_that_its_cell_names(site, page):
    files = {"chair.pdf": PDF, "desk.zip": b"PK\x03\x04\x14\0\xff", "lamp.txt": "Café\r\n".encode("utf-16")}
    steps = [
        {"do": "open", "value": "/admin/stock/leaflet/add/"},
        *({"do": "fill", "target": {"name": name}, "value": {"column": name}} for name in ("Name", "File")),
        *admin_steps()[-2:],
    ]
    responses = site.play(call for call in [job(steps, "SELECT * FROM leaflets")])
    user = User(page).open(site.url + LIST)
    chosen = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    user.root.locator("[type=file]").set_input_files(chosen)
    expect(user.root.get_by_text("can give “desk.zip” to the page, but cannot read it")).to_be_visible()
    table = "Name,File\n" + "".join(f"Of {name},{name}\n" for name in files)
    user.hand_over({"name": "Leaflets.csv", "mimeType": "text/csv", "buffer": table.encode()})
    user.press("Allow 3 rows")
    user.wait_for_end()
    assert site.leaflets() == [(f"Of {name}", name, data) for name, data in files.items()]
    assert (counts(responses[-1]), len(user.cards())) == ([3, 0, 0, 0], 1)
