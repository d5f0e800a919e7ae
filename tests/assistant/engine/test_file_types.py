import pytest

from pagehand.assistant import AssistantError
from pagehand.assistant.engine.files.file_types import judge, plain_name
from tests.support.files import CSV, PDF, PNG, tables_in


@pytest.mark.parametrize(
    ("data", "media_type"),
    [
        (PNG, "image/png"),
        (b"\xff\xd8\xff\xe0", "image/jpeg"),
        (b"GIF89a\0", "image/gif"),
        (b"RIFF\n\0\0\0WEBP", "image/webp"),
        (PDF, "application/pdf"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_the_type_comes_from_the_content(data, media_type):
    assert await judge("notes.txt", data) == (media_type, data, ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=repr)
async def test_text_as_windows_and_spreadsheets_save_it_arrives_the_same(encoding, line_end):
    assert (await judge("a.png", CSV.replace("\n", line_end).encode(encoding)))[:2] == ("text/plain", CSV.encode())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"PK\x03\x04\x14\0", "Save it as xlsx, CSV or PDF"),
        (b"\x7fELF\x02\x01\0", "Attach an image"),
        (b"\0\0\0\x18ftypheic\xff", "Attach an image"),
        (b'<?xml version="1.0"?>\n<!-- by hand -->\n<svg xmlns="x"/>', "HTML and SVG"),
        ("\n<!DOCTYPE html><p>Hi".encode("utf-16"), "HTML and SVG"),
        (b"<script>1</script>", "HTML and SVG"),
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"x\n" * 50_001, "limit of 100,000 characters"),
        (PNG + bytes(5_000_000), "limit of 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_refusal_names_the_file_and_the_cause(data, words):
    with pytest.raises(AssistantError, match=f"“a.txt” was not attached.*{words}"):
        await judge("a.txt", data)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Start a page with <html>.", "utf-8"),
        ("GIF89a is a format from 1989.", "utf-8"),
        ("%PDF-1.7 is how such a file begins.", "utf-8"),
        ("RIFF or WEBP, which is it?", "utf-8"),
        ("Dear Ann, hello.\nYes, we can.\nSo long, Bo.\n", "utf-8"),
        ("2024-01-02 10:00:00,123 INFO up\n2024-01-02 10:00:01,456 INFO down\n", "utf-8"),
        ('{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', "utf-8"),
        ("Zoë und Müller grüßen", "cp1252"),
        ("Привет, как дела? Всё хорошо.", "cp1251"),
        ("東京の天気は晴れです。", "iso2022_jp"),
        ("東京の天気は晴れです。", "cp932"),
        ("東京 is the capital", "utf-16-le"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_text_is_text_however_it_begins_or_is_encoded(text, encoding):
    assert await judge("a.txt", text.encode(encoding)) == ("text/plain", text.encode(), ())


async def test_an_accent_that_comes_late_is_still_read():
    [table] = await tables_in("a.csv", ("plain name\n" * 30_000 + "Zoë").encode())
    assert table.rows[-1] == ["Zoë"]


def test_a_name_loses_its_folders_and_hidden_characters():
    assert [plain_name(name) for name in ("C:\\a\\b.csv", "x\r\n\u202ey.txt", "../")] == ["b.csv", "xy.txt", "file"]
