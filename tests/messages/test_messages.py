"""How a message is translated, and the rules for the source that extraction alone would not notice."""

import ast
import asyncio
import io
import re
from string import Formatter

import pytest
from babel.messages import Catalog
from babel.messages.pofile import write_po

from pagehand._shared.schema import compile_schema
from pagehand.actions import ActionError
from pagehand.gate.problems import problem_with
from pagehand.messages import gettext, in_english, in_place_of, ngettext, speaking
from pagehand.messages.catalogues import language_for, read_po
from pagehand.tables.showing import as_shown
from tests.support.site import ROOT


def rows(count):
    return ngettext("{count} row", "{count} rows", count)


def test_braces_in_a_value_stay_text():
    assert gettext("Remove {name}", name="{name} {0} {") == "Remove {name} {0} {"
    with speaking(language_for("de")):
        assert gettext("Remove {name}", name="{name} {0} {") == "{name} {0} { entfernen"


@pytest.mark.parametrize(
    ("tag", "written_in"),
    [
        *(("de-AT", "de"), ("DE", "de"), ("pt_BR", "pt"), (" fr-CA ", "fr"), ("ar-EG-u-nu-latn", "ar")),
        *(("zh-Hans", "zh-Hans"), ("zh-TW", "zh-Hans"), ("en-GB", "en"), ("pl", "en"), ("", "en")),
        *(("../de", "en"), ("de, fr", "en"), ("deu", "en"), ("de-" + "a" * 9000, "en")),
    ],
    ids=lambda text: text[:20],
)
def test_the_first_part_of_a_tag_chooses_the_catalogue(tag, written_in):
    assert language_for(tag).written_in == written_in


@pytest.mark.parametrize(
    ("tag", "counted"),
    [
        ("de", {0: "0 Zeilen", 1: "1 Zeile", 1234567: "1.234.567 Zeilen"}),
        ("fr", {0: "0 ligne", 2: "2 lignes", 1200: "1\u202f200 lignes"}),
        ("ja", {1: "1 行", 1200: "1,200 行"}),
        ("ar", {0: "0 صف", 1: "صف واحد", 2: "صفان", 3: "3 صفوف", 11: "11 صفًا", 100: "100 صف", 103: "103 صفوف"}),
        ("pl", {1: "1 row", 5: "5 rows"}),
    ],
)
def test_plurals_and_numbers_are_the_languages_own(tag, counted):
    with speaking(language_for(tag)):
        assert {count: rows(count).removeprefix("\u200f") for count in counted} == counted


def test_a_tables_decimals_have_the_languages_mark():
    with speaking(language_for("de")):
        assert as_shown([[4.5, 2026, "1.5"], [19.99, 10115, None]]) == [["4,50", "2026", "1.5"], ["19,99", "10115", ""]]


def test_in_arabic_a_value_keeps_its_direction_and_does_not_set_the_sentences():
    with speaking(language_for("ar")):
        assert gettext("Remove {name}", name="a (1).csv") == "إزالة \u2068a (1).csv\u2069"
        assert gettext("{label}: {text}", label="Mugs", text="") == "\u200f\u2068Mugs\u2069: "


async def test_a_task_keeps_the_language_that_it_was_started_in():
    async def say():
        await asyncio.sleep(0)
        return rows(2)

    with speaking(language_for("es")):
        spanish = asyncio.create_task(say())
    assert await asyncio.gather(spanish, say()) == ["2 filas", "2 rows"]


def test_the_model_reads_in_english_what_the_user_reads_in_their_language():
    with speaking(language_for("de")):
        error = ActionError(gettext("{label}: {text}", label="Tassen", text=rows(1200)))
        general = in_place_of("e7 is covered", gettext("The turn failed."))
    assert (str(error), error.for_user) == ("Tassen: 1200 rows", "Tassen: 1.200 Zeilen")
    assert (general, in_english(general)) == ("Der Vorgang ist fehlgeschlagen.", "e7 is covered")
    assert in_place_of("e7 is covered", gettext("The turn failed.")) == "e7 is covered"


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"unit_price": 1}, None),
        ({}, "„Unit price“ braucht einen Wert."),
        ({"unit_price": 0}, "„Unit price“ muss mindestens 0,5 sein."),
        ({"unit_price": "a"}, "„Unit price“ lässt diesen Wert nicht zu."),
        ({"unit_price": 1, "tags": ["rot", "grün"]}, "„Farben › 2“ muss einer dieser Werte sein: rot, blau"),
        ([], "Diese Werte wurden nicht angenommen."),
    ],
)
def test_a_card_says_what_is_wrong_with_a_value(values, said):
    tags = {"title": "Farben", "items": {"enum": ["rot", "blau"]}}
    fields = {"unit_price": {"type": "number", "minimum": 0.5}, "tags": tags}
    schema = compile_schema({"type": "object", "properties": fields, "required": ["unit_price"]})
    with speaking(language_for("de")):
        assert problem_with(schema, values) == said


def test_a_file_is_read_as_babel_wrote_it_without_what_is_unfinished():
    awkward = 'A "long" one,\twith a \\ and a\nbreak. ' * 5
    catalogue = Catalog(locale="pl")
    catalogue.add(awkward, awkward.upper())
    catalogue.add(("file", "files"), ("plik", "pliki", "plików"))
    catalogue.add(("row", "rows"), ("wiersz", "", ""))
    catalogue.add("Guessed", "Zgadnięte", flags=["fuzzy"])
    catalogue.add("New")
    catalogue.obsolete["Old"] = Catalog().add("Old", "Stare")
    write_po(written := io.BytesIO(), catalogue, omit_header=True)
    assert read_po(written.getvalue().decode()) == {awkward: awkward.upper(), "file": ["plik", "pliki", "plików"]}


def faults_in(node, in_function=False):
    name = ast.unparse(node.func) if isinstance(node, ast.Call) else None
    if name in ("gettext", "ngettext", "N_"):
        messages = node.args[: 2 if name == "ngettext" else 1]
        literals = [each.value for each in messages if isinstance(each, ast.Constant)]
        given = {keyword.arg for keyword in node.keywords}
        braces = {field for text in literals for _, field, _, _ in Formatter().parse(text) if field is not None}
        if name != "N_" and not in_function:
            yield node.lineno, "is translated on import"
        if len(literals) < len(messages):
            # Only `gettext` can take a message that `N_` has marked elsewhere.
            if name != "gettext" or isinstance(messages[0], ast.JoinedStr | ast.BinOp | ast.IfExp):
                yield node.lineno, "is not a literal"
        elif name != "N_" and None not in given and given != braces - ({"count"} if name == "ngettext" else set()):
            yield node.lineno, "has other braces than values"
    if isinstance(node, ast.FormattedValue) and re.search(r"\b(n?gettext|N_)\(", ast.unparse(node)):
        yield node.lineno, "is inside an f-string"
    for child in ast.iter_child_nodes(node):
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        yield from faults_in(child, in_function or (is_function and not isinstance(child, ast.arguments)))


def test_the_source_keeps_the_rules():
    paths = (ROOT / "src").rglob("*.py")
    assert [(str(path), *fault) for path in paths for fault in faults_in(ast.parse(path.read_text("utf-8")))] == []


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("WORDS = gettext('Stop')", "is translated on import"),
        ("def f(words=gettext('Stop')): ...", "is translated on import"),
        ("lambda: gettext(f'Remove {name}')", "is not a literal"),
        ("lambda: gettext('Remove ' + name)", "is not a literal"),
        ("lambda: f'{name} {gettext(WORDS)}'", "is inside an f-string"),
        ("lambda: ngettext(one, many, 2)", "is not a literal"),
        ("lambda: gettext('Remove {name}', file=name)", "has other braces than values"),
    ],
)
def test_a_broken_rule_is_found(source, fault):
    assert list(faults_in(ast.parse(source))) == [(1, fault)]
