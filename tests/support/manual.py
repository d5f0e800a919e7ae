"""The pages of the manual, and the blocks of code in them.

A comment such as `<!-- in-page -->` on the line before a block marks it for a test. A block is a file if the words
before it say "Save this as `name`", and a part of one if they say "to the end of `name`".
"""

import re
from typing import NamedTuple

from tests.support.site import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^(?:<!-- ([\w-]+) -->\n+)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_FILE = re.compile(r"(?:[Ss]ave (?:this|it) as|to the (end) of) `([^`]+)`:$")


class Block(NamedTuple):
    #: The page's path from docs/, as tests name it.
    page: str
    line: int
    marker: str | None
    language: str
    source: str
    file: str | None
    is_appended: bool

    @property
    def place(self):
        return f"{self.page}:{self.line}"

    @property
    def is_an_instruction(self):
        """Whether someone who follows the page saves it or types it."""
        return bool(self.file) or self.language == "sh"

    @property
    def runs_alone(self):
        """Whether it is a whole program, for CPython or for a page."""
        kinds = [("python", None), ("python", "in-page"), ("js", "in-page")]
        return not self.file and (self.language, self.marker) in kinds


def blocks_in(page, text):
    for match in FENCE.finditer(text):
        before = text[: match.start()]
        end, file = named.groups() if (named := _FILE.search(" ".join(before.split()))) else (None, None)
        yield Block(page, before.count("\n") + 1, *match.groups(), file, bool(end))


BLOCKS = [
    block
    for path in PAGES
    for block in blocks_in("../README.md" if path.parent == ROOT else path.name, path.read_text("utf-8"))
]


def example(page, marker):
    """The source of the one block of a page that has this marker."""
    [source] = [block.source for block in BLOCKS if (block.page, block.marker) == (page, marker)]
    return source
