"""What a query can and cannot do, and the files that its result becomes."""

import datetime
import io
import zlib
from decimal import Decimal

import pytest
import python_calamine

from pagehand.assistant import MemoryAttachments, Owner
from pagehand.assistant.engine.files.attachments import Attachments
from pagehand.assistant.engine.files.tables import StoredTables
from pagehand.tables import Table, TableError
from pagehand.tables.export import write_csv, write_xlsx
from pagehand.tables.packing import pack, unpack
from pagehand.tables.work import finish

ANN = Owner("shop", "ann")
PRICES = Table(["Name", "Unit price"], [["Émile", 19.99], ["Tea", 12], ["Mug", None]])


@pytest.fixture
def files():
    return Attachments(MemoryAttachments(), 1_000_000)


@pytest.fixture
async def tables(files):
    await (tables := StoredTables(files, ANN, "c1")).save("Price list", PRICES)
    return tables


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ('SELECT round("Unit price" * 1.05, 2) FROM price_list', 20.99),
        ("SELECT [unit PRICE] * 5 / 100 FROM Price_List WHERE Name = 'Tea';", 0.6),
        ("SELECT 0.1 + 0.2", 0.3),
        ("SELECT round(2.675, 2)", 2.68),
        ("SELECT round(1250, -2)", 1300),
        ("SELECT lower(Name) FROM price_list", "émile"),
        ('SELECT \'a "b"\' -- "', 'a "b"'),
        ("SELECT 123456789012345678", "123456789012345678"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 9) SELECT sum(i) FROM n", 45),
    ],
)
async def test_values(tables, sql, value):
    assert repr((await tables.query(sql)).rows[0][0]) == repr(value)


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("DELETE FROM price_list", "one SELECT"),
        ("WITH x AS (SELECT 1) UPDATE price_list SET Name = 1 RETURNING Name", "one SELECT"),
        ("SELECT 1; DROP TABLE price_list", "one SELECT"),
        ("CREATE TEMP TABLE t(a)", "one SELECT"),
        ("ATTACH 'other.db' AS other", "one SELECT"),
        ("VACUUM INTO 'other.db'", "one SELECT"),
        ("PRAGMA query_only = OFF", "one SELECT"),
        ("SELECT * FROM pragma_database_list", "one SELECT"),
        ("SELECT load_extension('other')", "one SELECT|no such function"),
        ("", "one SELECT"),
        ('SELECT "Unit prize" FROM price_list', r"no such column: Unit prize.*\['Name', 'Unit price'\]"),
        ("SELECT * FROM prices", "The tables are: price_list"),
        (ENDLESS + "SELECT count(*) FROM n", "was stopped"),
        (ENDLESS + "SELECT hex(zeroblob(90000)) FROM n", "limit of 50 MB|was stopped"),
        ("SELECT zeroblob(1e9)", "longer than the limit"),
        ("SELECT " + "(" * 9000 + "1" + ")" * 9000, "The query failed"),
        ("SELECT 1" + " " * 20_000, "at most 20,000 characters"),
    ],
    ids=lambda value: value[:40],
)
async def test_a_query_only_reads_and_always_ends(tables, sql, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as hurried, pytest.raises(TableError, match=words):  # noqa: PT012
        hurried.setattr("pagehand.tables.query.MAX_SECONDS", 0.2)
        await tables.query(sql)
    assert ((await tables.query("SELECT * FROM price_list")).rows, list(tmp_path.iterdir())) == (PRICES.rows, [])


async def test_a_result_has_the_limits_of_a_table(tables):
    with pytest.raises(TableError, match="limit of 100,000 rows"):
        await tables.query(ENDLESS + "SELECT i FROM n")


@pytest.mark.parametrize(("owner", "conversation"), [(ANN, "c2"), (Owner("shop", "bo"), "c1")])
async def test_another_conversation_has_other_tables(files, tables, owner, conversation):
    with pytest.raises(TableError, match="has no tables"):
        await StoredTables(files, owner, conversation).query("SELECT * FROM price_list")


async def test_a_name_replaces_and_no_name_never_does(files, tables):
    await tables.save("price_list", Table(["a"], [[1]]))
    summary = await tables.save(None, Table(["a"], [[2]], name="price_list"))
    assert summary == {"table": "price_list_2", "columns": ["a"], "rows": [[2]], "row_count": 1}
    assert (await tables.query("SELECT * FROM price_list, price_list_2")).records() == [{"a": 1, "a_2": 2}]
    assert len(await files.kept(ANN, "c1")) == 2


async def test_a_sites_values_become_cells():
    row = [Decimal("19.90"), Decimal("1234567890123456.78"), datetime.date(2024, 1, 2), True, 10**18, {"a": 1}]
    table = await finish(unpack(await finish(pack(Table(list("abcdef"), [row]))), list))
    assert repr(table.rows) == repr([[19.9, "1234567890123456.78", "2024-01-02", 1, str(10**18), '{"a":1}']])


HEAD = b'{"version":1,"columns":["a"],"row_count":1}\n'


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (HEAD, "damaged"),
        (HEAD + b"[[1,2]]\n", "one cell for each"),
        (HEAD + b"[" * 9000 + b"\n", "damaged"),
        (HEAD + b" " * 6_000_000, "damaged"),
        (HEAD.replace(b":1,", b":2,"), "reads up to 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_pages_table_is_checked(tables, lines, words):
    with pytest.raises(TableError, match=words):
        await tables.save_uploaded("a", zlib.compress(lines))


async def test_in_a_download_no_text_is_a_formula():
    cells = ["=1+1", "+a", "-2+3", "@SUM(1)", "-5", -5, "00123", "2024-03-15", "<r>é</r>"]
    packed = await finish(pack(Table(["=x"], [[cell] for cell in cells])))
    lines = (await finish(write_csv(packed))).decode().split("\r\n")
    assert lines[:8] == ["\ufeff'=x", "'=1+1", "'+a", "'-2+3", "'@SUM(1)", "-5", "-5", "00123"]
    book = python_calamine.load_workbook(io.BytesIO(await finish(write_xlsx(packed))))
    written = [row[0] for row in book.get_sheet_by_index(0, load_merged_cells=False).to_python()]
    assert written == ["=x", *cells[:7], datetime.date(2024, 3, 15), cells[8]]
