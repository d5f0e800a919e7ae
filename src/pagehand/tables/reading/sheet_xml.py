"""Looks through a zipped workbook before the library reads it, for what the library does not check or does not tell.

The library unpacks whatever it is given, and makes room for every cell up to the farthest. It knows no number formats,
so a postcode that is shown as 00123 would be 123. And it takes a formula that was never calculated for an empty cell.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from pagehand.messages import gettext
from pagehand.tables.table import TableError
from pagehand.tables.work import Work

MAX_UNPACKED_BYTES = 200_000_000
_MAX_INDEX_BYTES = 10_000_000
_PIECE_BYTES = 250_000

# A cell with content, past about the 700th column or the 200,000th row.
_FAR_CELL = re.compile(rb' r="(?:[A-Z]{3}\d+|[A-Z]+(?:\d{7}|[2-9]\d{5}))"[^>/]*><(?!/)')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_TEXT_RESULT = re.compile(rb't="str"[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)</c>')
_ZEROS = re.compile(r"0{2,}")


@dataclass
class _Sheet:
    has_merges: bool = False
    has_uncalculated: bool = False
    #: By row and column, the number of digits that a cell's format pads it to.
    padding: dict[tuple[int, int], int] = field(default_factory=dict)


@dataclass
class Findings:
    """By the name of the sheet. It is empty for the formats other than xlsx."""

    sheets: dict[str, _Sheet] = field(default_factory=dict)
    is_ods: bool = False

    def has_merges(self, name: str) -> bool:
        """False where it would be a waste of time to ask the library, or an error."""
        return self.sheets[name].has_merges if name in self.sheets else not self.is_ods

    def padding(self, name: str) -> dict[tuple[int, int], int]:
        return self.sheets.get(name, _Sheet()).padding

    def notes(self, name: str) -> list[str]:
        if not self.sheets.get(name, _Sheet()).has_uncalculated:
            return []
        return [gettext("Some formulas have no stored value, and count as empty. Open the file and save it again.")]


def inspect_archive(data: bytes) -> Work[Findings]:
    """Raises TableError for an archive past the limits, and `zipfile`'s own errors for a damaged one."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 1_000_000
            raise TableError(gettext("It unpacks to more than the limit of {limit} MB.", limit=limit))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise TableError(gettext("It is protected by a password. Save a copy without one."))
        names, widths = _sheet_names(archive), _padded_styles(archive)
        findings = Findings(is_ods="content.xml" in archive.namelist())
        # Each member is read to its end, since `zipfile` then refuses one that is larger than it claims.
        for member in archive.infolist():
            sheet = _Sheet()
            for piece in _pieces(archive, member):
                if member.filename.endswith(".xml"):
                    _inspect(piece, sheet, widths)
                yield
            if member.filename in names:
                findings.sheets[names[member.filename]] = sheet
    return findings


def _pieces(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """The member's content, cut between rows where it has any."""
    rest = b""
    with archive.open(member) as file:
        while piece := file.read(_PIECE_BYTES):
            whole, end, rest = (rest + piece).rpartition(b"</row>")
            if not end:
                whole, rest = rest, b""
            yield whole + end
    yield rest


def _inspect(xml: bytes, sheet: _Sheet, widths: dict[bytes, int]) -> None:
    if _FAR_CELL.search(xml):
        raise TableError(gettext("A sheet has cells far outside its table. Remove them, or save the table as CSV."))
    sheet.has_merges |= b"mergeCell" in xml
    if b"</f>" in xml and not sheet.has_uncalculated:
        sheet.has_uncalculated = len(_UNCALCULATED.findall(xml)) > len(_TEXT_RESULT.findall(xml))
    if widths:
        for letters, row, style in re.findall(rb'<c r="([A-Z]{1,2})(\d+)" s="(%b)"' % b"|".join(widths), xml):
            column = sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
            sheet.padding[int(row) - 1, column - 1] = widths[style]


def _sheet_names(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each sheet's name, by the path of its XML."""
    paths = {
        each.get("Id"): posixpath.join("/xl", each.get("Target", "")).lstrip("/")
        for each in _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    }
    return {
        paths.get(value, ""): sheet.get("name", "")
        for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def _padded_styles(archive: zipfile.ZipFile) -> dict[bytes, int]:
    """The styles whose format is nothing but zeros, with how many."""
    widths = {
        each.get("numFmtId"): len(code)
        for each in _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
        if _ZEROS.fullmatch(code := each.get("formatCode", "")[:30])
    }
    styles = enumerate(_elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf") if widths else ())
    return {b"%d" % place: widths[each.get("numFmtId")] for place, each in styles if each.get("numFmtId") in widths}


def _elements(archive: zipfile.ZipFile, path: str, pattern: str) -> list[ElementTree.Element]:
    if path not in archive.namelist() or archive.getinfo(path).file_size > _MAX_INDEX_BYTES:
        return []
    try:
        return ElementTree.fromstring(archive.read(path)).findall(pattern)
    except ElementTree.ParseError as error:
        raise zipfile.BadZipFile(path) from error
