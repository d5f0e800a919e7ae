"""A file as people save it gives the same table as a clean one, or a note or a refusal that says why not."""

import datetime
import io
import zipfile

import pytest

from pagehand.assistant import AssistantError
from tests.support.files import tables_in, workbook

COLUMNS = ["Name", "Price", "Due", "Code"]
ROWS = [["Café crème", 4.5, "2024-03-15", "00123"], ["Tea; green, hot", 1219.99, "2024-11-02", "123456789012345678"]]
CLEAN = (
    'Name,Price,Due,Code\nCafé crème,4.50,2024-03-15,00123\n"Tea; green, hot",1219.99,2024-11-02,123456789012345678\n'
)
GERMAN = (
    'Name;Price;Due;Code\nCafé crème;4,50;15.03.2024;00123\n"Tea; green, hot";1.219,99;02.11.2024;123456789012345678\n'
)


async def read(data, name="a.csv"):
    return (await tables_in(name, data.encode() if isinstance(data, str) else data))[0]


async def column(*cells):
    table = await read("\n".join(f'k;"{cell}"' for cell in ("Value", *cells)))
    return [row[1] for row in table.rows], " ".join(table.notes)


SAME = {
    "clean": CLEAN,
    "a mark and Windows line ends": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "German Excel": GERMAN.encode("cp1252"),
    "a stated separator": "sep=;\n" + GERMAN,
    "tabs in UTF-16": GERMAN.replace(";", "\t").replace("Tea\t", "Tea;").encode("utf-16"),
    "a title": "Price list, spring\n\n" + GERMAN,
    "details of the export": "Exported by,Ann,,\nOn,2024-01-01,,\n,,,\n" + CLEAN,
    "group names": "Item,,When,\n" + CLEAN,
    "empty rows and an empty column": CLEAN.replace("\n", ",\n \n,,,,\n"),
    "spaces": CLEAN.replace("Name,", "Name , ").replace(",4.50", ", 4.50 "),
    "units": CLEAN.replace("Code\n", "Code\n,EUR,,\n"),
    "a total": CLEAN + "Total,1224.49,,\n",
    "a total whose sums are empty": CLEAN + "Total,,,\n",
    "American": CLEAN.replace("1219.99", '"$1,219.99"')
    .replace("2024-03-15", "3/15/2024")
    .replace("2024-11-02", "11/2/2024"),
    "months by name": CLEAN.replace("2024-03-15", "15 Mar 2024").replace("2024-11-02", '"Nov. 2, 2024"'),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "a workbook": workbook(
        Sheet1=[[], [None, "Prices"], [None, *COLUMNS]]
        + [[None, name, price, datetime.date.fromisoformat(due), code] for name, price, due, code in ROWS]
    ),
}


@pytest.mark.parametrize("data", SAME.values(), ids=SAME)
async def test_the_same_table(data):
    table = await read(data)
    assert (table.columns, table.rows) == (COLUMNS, ROWS)


async def test_delimited_text_is_a_table_whatever_its_ending():
    assert (await read(GERMAN, "export.dat")).rows == ROWS


@pytest.mark.parametrize(
    ("text", "columns", "rows", "note"),
    [
        ("Café;4,50".encode("cp1252"), ["column_1", "column_2"], [["Café", 4.5]], "columns are numbered"),
        ("Price\n4,50\n3,20\n", ["Price"], [[4.5], [3.2]], ""),
        ("Email\na@example.com\n", ["Email"], [["a@example.com"]], ""),
        ('a,A,a\nx,"two\r\nlines"\n', ["a", "A_2", "a_3"], [["x", "two\nlines", None]], ""),
        (
            "a,b\nx,y\nx,y,z\nx,y\n",
            ["a", "b", "column_3"],
            [["x", "y", None], ["x", "y", "z"], ["x", "y", None]],
            "longer",
        ),
        (",a,b\n0,x,y\n1,x,y\n", ["column_1", "a", "b"], [[0, "x", "y"], [1, "x", "y"]], ""),
        ("Name,2023,2024\nTea,5,6\n", ["Name", "2023", "2024"], [["Tea", 5, 6]], ""),
        ("Firm,Sales\nShell,5\nTotal,6\n", ["Firm", "Sales"], [["Shell", 5], ["Total", 6]], ""),
        ("a,Due\nx,45366\n", ["a", "Due"], [["x", 45366]], "45366 may be a date"),
        ("a,Since\nx,45366\n", ["a", "Since"], [["x", 45366]], "45366 may be a date"),
        ("a,b\n\x1b[1;31mx\x1b[0m,\x1b[32m5\x1b[0m\n", ["a", "b"], [["x", 5]], ""),
        ("Title\na,b\n", ["a", "b"], [], "left out: “Title”"),
    ],
)
async def test_shapes(text, columns, rows, note):
    table = await read(text)
    assert (table.columns, table.rows, note in " ".join(table.notes)) == (columns, rows, True)


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (["1,234", "2,5"], [1.234, 2.5], ""),
        (["1,234", "1,234,567"], [1234, 1234567], ""),
        (["1\xa0234,5", "1'000", "−3", "１２"], [1234.5, 1000, -3, 12], ""),
        (["(12.00)", "-$3.10", "4.5e+01"], [-12, -3.1, 45], "is in $"),
        (["4,25-", "1.200,00-", "3"], [-4.25, -1200, 3], ""),
        (["2-", "3-"], None, ""),
        (["1", "2", "n/a"], [1, 2, "n/a"], "1 cell is not a number, and stays text: “n/a”"),
        (["1,234", "5"], None, "for decimals or for thousands"),
        (["1.5", "2,5"], None, "for decimals or for thousands"),
        (["$1", "€2"], None, "mixes currencies"),
        (["007", "12"], None, ""),
        (["+4915112345678"], None, ""),
        (["555 123 456"], None, ""),
        (["12E3", "10²"], None, ""),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"], ""),
        (["Sept. 3, 2024, 4:05 p.m.", "May 1, 2024, noon"], ["2024-09-03T16:05:00", "2024-05-01T12:00:00"], ""),
        (["01/02/2024", "03/04/2024"], None, "the day or the month first"),
        (["13/02/2024", "02/13/2024"], None, "the day or the month first"),
        (["1/31/55"], None, "century"),
    ],
    ids=str,
)
async def test_values(cells, values, note):
    found, notes = await column(*cells)
    assert (found, note in notes, bool(notes)) == (values or cells, True, bool(note))


async def test_another_column_settles_how_numbers_and_dates_are_written():
    assert (await read("a;b;c;d\n1.234;2,5;01/02/2024;13/02/2024")).rows == [[1234, 2.5, "2024-02-01", "2024-02-13"]]


async def test_a_workbook_has_merged_cells_formulas_formats_and_further_sheets():
    def fill(book):
        sheet = book.worksheets()[0]
        sheet.merge_range(1, 1, 2, 1, "Drinks")
        sheet.write_formula(1, 2, "=1+2", None, 3)
        sheet.write_formula(2, 2, "=1/0", None, "#DIV/0!")
        sheet.write_number(1, 3, 123, book.add_format({"num_format": "00000"}))
        sheet.write_number(2, 3, 45678)
        book.worksheets()[2].hide()

    rows = [[None, "Group", "Sum", "Zip", "Sold"], [None] * 4 + [True], [None] * 4 + [False]]
    stock, more = await tables_in("a.xlsx", workbook(fill, Stock=rows, More=[["x"], [1]], Secret=[["y"]]))
    assert stock.rows == [["Drinks", "3", "00123", "TRUE"], ["Drinks", "#DIV/0!", "45678", "FALSE"]]
    assert (stock.notes, more.name, more.rows) == (["The hidden sheet “Secret” is left out."], "More", [[1]])


async def test_a_formula_that_was_never_calculated_is_pointed_out():
    with (
        zipfile.ZipFile(io.BytesIO(workbook(A=[["a", "b"], [1, "=A2"]]))) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</f><v>0</v>", b"</f><v/>"))
    assert "no stored value" in (await read(file.getvalue())).notes[0]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: 'a,b\n1,"open\n2,x\n', "never closed"),
        (lambda: "a,b\n" + "x,y\n" * 100_001, "limit of 100,000 rows"),
        (lambda: "x," * 201, "limit of 200 columns"),
        (lambda: workbook(A=[]), "empty"),
        (lambda: workbook(A=[["a"]])[:-30], "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (lambda: workbook(lambda book: book.worksheets()[0].write("XFD5000", 1), A=[["a"]]), "far outside"),
        (lambda: workbook(A=[["a"]] * 1000), "unpacks to more"),
    ],
)
async def test_refusals(make, words, monkeypatch):
    monkeypatch.setattr("pagehand.tables.reading.sheet_xml.MAX_UNPACKED_BYTES", 30_000)
    with pytest.raises(AssistantError, match=words):
        await read(make())
