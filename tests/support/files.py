"""Small files for tests of attachments."""

import base64
import io

import xlsxwriter

from pagehand.assistant.engine.files.file_types import judge
from pagehand.tables.packing import unpack
from pagehand.tables.work import finish

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
PDF = b"%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF"
CSV = 'name;url\n"Zoë, 東京";https://example.com/a\n'
NOTE = "Ask Zoë about 東京.\n"


def as_base64(data):
    return base64.b64encode(data).decode()


def workbook(fill=lambda book: None, **sheets):
    """An xlsx file with these rows on each named sheet. `fill(book)` may add what rows cannot say."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "yyyy-mm-dd", "in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        fill(book)
    return file.getvalue()


async def tables_in(name, data):
    """The tables that an assistant finds in an attached file."""
    return [await finish(unpack(packed, list)) for packed in (await judge(name, data)).tables]
