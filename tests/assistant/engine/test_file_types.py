import pytest

from pagehand.assistant import AssistantError
from pagehand.assistant.engine.files.file_types import judge, plain_name
from tests.support.files import CSV, PDF, PNG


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
def test_the_type_comes_from_the_content(data, media_type):
    assert judge("notes.txt", data) == (media_type, data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=repr)
def test_text_as_windows_and_spreadsheets_save_it_arrives_the_same(encoding, line_end):
    assert judge("a.png", CSV.replace("\n", line_end).encode(encoding)) == ("text/plain", CSV.encode())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("Zoë;1".encode("cp1252"), "CSV UTF-8"),
        (b"PK\x03\x04\x14\0", "Save it as CSV or PDF"),
        (b"\x7fELF\x02\x01\0", "Attach an image"),
        (b"\0\0\0\x18ftypheic\xff", "Attach an image"),
        (b'<?xml version="1.0"?>\n<!-- by hand -->\n<svg xmlns="x"/>', "HTML and SVG"),
        ("\n<!DOCTYPE html><p>Hi".encode("utf-16"), "HTML and SVG"),
        (b"<script>1</script>", "HTML and SVG"),
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"x" * 100_001, "limit of 100,000 characters"),
        (PNG + bytes(5_000_000), "limit of 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(data, words):
    with pytest.raises(AssistantError, match=f"“a.csv” was not attached.*{words}"):
        judge("a.csv", data)


def test_text_that_only_mentions_html_is_text():
    assert judge("a.md", b"Start a page with <html>.")[0] == "text/plain"


def test_a_name_loses_its_folders_and_hidden_characters():
    assert [plain_name(name) for name in ("C:\\a\\b.csv", "x\r\n\u202ey.txt", "../")] == ["b.csv", "xy.txt", "file"]
