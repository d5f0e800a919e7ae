"""The manual stays short, its links lead somewhere, and no block of code in it goes unrun."""

import re

import pytest

from tests.support.manual import BLOCKS, FENCE, PAGES, blocks_in
from tests.support.site import ROOT

MOST_WORDS = 18_000

each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


def files_under(*folders):
    found = [path for folder in folders for path in (ROOT / folder).rglob("*.*") if path.is_file()]
    return [path for path in found if not {"node_modules", "__pycache__"} & set(path.parts)]


def test_it_is_short():
    assert sum(len(page.read_text("utf-8").split()) for page in PAGES) <= MOST_WORDS


def never_run(blocks, tests):
    """A test takes a block by its page and marker, or follows its page. `test_examples.py` runs whole programs."""
    named = set(re.findall(r'\bexample\("([^"]+)", "([^"]+)"\)', tests))
    followed = set(re.findall(r'\.follow\("([^"]+)"', tests))
    return [
        block.place
        for block in blocks
        if not (
            block.runs_alone
            or (block.page, block.marker) in named
            or (block.is_an_instruction and block.page in followed)
        )
    ]


def test_every_block_is_run_by_a_test():
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    assert never_run(BLOCKS, tests) == []
    new = "```sh\nls\n```\n<!-- new -->\n```python\n1\n```\n```\ntext\n```\nSave this as `a.py`:\n```python\n1\n```\n"
    assert never_run(blocks_in("new.md", new), tests) == ["new.md:1", "new.md:4", "new.md:8", "new.md:12"]


@each_page
def test_no_block_is_written_in_a_way_that_the_tests_would_miss(path):
    assert re.findall(r"```.*|~~~.*|<pre.*|\n\n {4}.*", FENCE.sub("code", path.read_text("utf-8"))) == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("path", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", path.read_text("utf-8")))
    assert [link for link in re.findall(r"\]\((?!https?:)([^)]+)", prose) if not leads_somewhere(link, path)] == []


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert [page.name for page in others if f"(docs/{page.name}" not in readme.read_text("utf-8")] == []


def test_the_source_names_only_pages_that_exist():
    sources = [path for path in files_under("src", "web", "npm", "examples", "benchmarks") if path.suffix != ".db"]
    named = {name for path in sources for name in re.findall(rb"docs/[\w-]+\.md[\w#-]*", path.read_bytes())}
    assert named
    assert [name for name in named if not leads_somewhere(name.decode(), ROOT / "README.md")] == []


def test_the_architecture_page_names_real_files():
    named = set(re.findall(r"`([\w/]+\.(?:py|js))`", (ROOT / "docs/architecture.md").read_text("utf-8")))
    files = [path.as_posix() for path in files_under("src", "web", "tests")]
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
