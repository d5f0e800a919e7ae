"""From a snapshot to what `read_page` gives."""

import re
from types import SimpleNamespace

import pytest

from pagehand.actions import create_action_runtime
from pagehand.assistant.client.page import page as client_page
from tests.page.still_page import StillPage, box, part, row, text


def orders(count):
    rows = [row([f"Order {n}"], part("button", "Cancel")) for n in range(count)]
    return part("table", "", row(["Order", "Action"]), *rows)


@pytest.mark.parametrize(
    ("facts", "outline"),
    [
        ([box("group", text("Town:"), text("*"), part("textbox", "Town", value="Oslo"))], '- textbox "Town" [ref=e1]: Oslo'),
        ([part("textbox", "Notes", value="one\r\ntwo", states=["required"])], '- textbox "Notes" [required] [ref=e1]: one\\ntwo'),
        ([part("generic", "", part("checkbox", "Gift", value=True, states=["checked"]))], '- checkbox "Gift" [checked] [ref=e1]'),
        ([part("link", "Home", text("Home")), text("|"), part("link", "Shop")], '- link "Home" [ref=e1]\n- link "Shop" [ref=e2]'),
        ([part("link", "x" * 300)], f'- link "{"x" * 200}…" [ref=e1]'),
        ([text("Press [ref=e1]")], "- text: Press [ref =e1]"),
        ([box("main", text("Page"), box("dialog", name="Sure", states=["modal"]), box("dialog", name="Tip"))], '- dialog "Sure" [modal]\n- dialog "Tip"\n- main\n  - text: Page'),
    ],
)  # fmt: skip
async def test_a_line_says_each_thing_once(facts, outline):
    assert await StillPage(*facts).outline() == outline


async def test_a_closed_list_shows_a_few_options_and_all_when_read_alone():
    page = StillPage(part("combobox", "Year", value="2000", options=[str(year) for year in range(2000, 2030)]))
    assert (await page.outline()).endswith("2006 | 2007 | … 22 more")
    assert (await page.outline(ref="e1")).endswith("2028 | 2029")


async def test_a_long_page_is_read_in_parts_that_drop_nothing():
    words = " ".join(f"w{n}" for n in range(5000))
    page, parts, offset = StillPage(orders(700), text(words)), [], 0
    while offset is not None:
        result = (await page.call("read_page", offset=offset)).result
        parts.append(result["outline"])
        offset = result.get("next")
    whole = "\n".join(parts)
    assert len(parts) > 3
    assert max(map(len, parts)) <= 12_000
    assert list(dict.fromkeys(re.findall(r"Order (\d+)", whole))) == [str(n) for n in range(700)]
    assert len(set(re.findall(r'"Cancel" \[ref=(\w+)', whole))) == 700
    assert re.findall(r"\bw\d+", whole) == words.split()
    assert parts[1].startswith("- table [ref=e1]\n  - row: Order | Action\n")
    assert (await page.call("read_page", offset=9000)).result["notes"] == ["The outline ends sooner."]


async def test_a_match_comes_with_its_row_its_headings_and_its_value():
    page = StillPage(orders(30), text("Total"), text("41.00"))
    found = '- table [ref=e1]\n  - row: Order | Action\n  - row [ref=e2]: Order 29\n    - button "Cancel" [ref=e3]'
    assert await page.outline(find="ORDER 29") == found
    assert await page.outline(find="total") == "- text [ref=e4]: Total\n- text [ref=e5]: 41.00"
    assert "Nothing matches" in (await page.call("read_page", find="Order 30")).result["notes"][0]


async def test_what_cannot_be_read_is_said():
    page = StillPage(text("Top"))
    page.is_cut = True
    assert (await page.outline()).startswith("- note: The page is too large")
    assert (await page.call("read_page", ref="e9")).reason == "unknown_ref"
    page.has_root = False
    assert (await page.call("read_page")).reason == "gone"


async def test_a_search_of_a_page_that_was_cut_says_so_and_never_that_nothing_matches():
    page = StillPage(text("Top"))
    page.is_cut = True
    for wanted in ("Top", "Bottom"):
        [note] = (await page.call("read_page", find=wanted)).result["notes"]
        assert "only a part of it was searched" in note


async def test_a_heading_that_matches_comes_with_what_it_heads():
    def section(name, *links):
        return box("heading", text(name)), box("list", *(box("listitem", part("link", link)) for link in links))

    page = StillPage(*section("Reports", "Sales", "Stock"), *section("Settings", "Users"))
    assert re.findall(r'"(\w+)"', await page.outline(find="reports")) == ["Reports", "Sales", "Stock"]


async def test_a_search_reaches_every_option_of_a_closed_list():
    page = StillPage(part("combobox", "Year", value="2000", options=[str(year) for year in range(2000, 2030)]))
    assert (await page.outline(find="2029")).startswith('- combobox "Year" [ref=e1]')


async def test_a_search_cannot_spell_out_a_masked_secret():
    page = StillPage(text('{"password": "hunter2"}'), part("textbox", "Note", value="Hi\U000e0041"))
    assert await page.outline() == '- text: {"password": "[private]"}\n- textbox "Note" [ref=e1]: Hi'
    assert await page.outline(find="hunt") == ""


async def test_the_address_of_a_page_that_a_sites_own_action_loaded_is_masked():
    tab = SimpleNamespace(describe=lambda: {"url": "/in?next=%2F%3Fjwt%3Dabc&sig=xyz", "title": "Shop"})
    described = await client_page.Page(create_action_runtime(), tab, None, 1).describe()
    assert described == {"url": "/in?next=%2F%3Fjwt%3D[private]&sig=[private]", "title": "Shop"}
