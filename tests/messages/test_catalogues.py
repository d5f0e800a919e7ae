"""Each catalogue has every message, with every plural form and every placeholder, and nothing else."""

from gettext import c2py
from pathlib import Path
from string import Formatter

import pytest
from babel.messages import Catalog
from babel.messages.pofile import read_po

from pagehand.messages import catalogues

FOLDER = Path(catalogues.__file__).parent / "locale"


def read(name):
    with (FOLDER / name).open("rb") as file:
        return read_po(file, abort_invalid=True)


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def faults(template, catalogue):
    rule = c2py(catalogue.plural_expr)
    chosen = [rule(count) for count in range(200)]
    ids = {message.id for message in template if message.id}
    yield from (("is stale", each.id) for each in catalogue if each.id and each.id not in ids)
    yield from (("is stale", key) for key in catalogue.obsolete)
    for key in ids:
        message, is_plural = catalogue.get(key), isinstance(key, tuple)
        if message is None or message.id != key or message.fuzzy or not message.string:
            yield "is not translated", key
            continue
        forms, wanted = message.string if is_plural else [message.string], placeholders(key[1] if is_plural else key)
        if is_plural and (not all(forms) or set(range(len(forms))) != set(chosen)):
            yield "lacks a plural form", key
            continue
        for place, form in enumerate(forms):
            # A form for only one number, such as Arabic's for two, may say it in a word.
            implied = {"count"} if is_plural and chosen.count(place) == 1 else set()
            if placeholders(form) | implied != wanted | implied:
                yield "has other placeholders", key


def test_we_have_seven_languages():
    assert catalogues.names() == ("ar", "de", "es", "fr", "ja", "pt", "zh")


@pytest.mark.parametrize("name", catalogues.names())
def test_a_catalogue_is_complete(name):
    catalogue = read(f"{name}.po")
    assert list(faults(read("pagehand.pot"), catalogue)) == []
    assert "Model-translated" in catalogue.header_comment
    as_babel_reads_it = {
        each.id[0] if each.pluralizable else each.id: list(each.string) if each.pluralizable else each.string
        for each in catalogue
        if each.id
    }
    assert catalogues.language_for(name).messages == as_babel_reads_it


ROWS = ("{count} row in {name}", "{count} rows in {name}")
SOUND = {
    "Open {name}": "Otwórz {name}",
    ROWS: ("wiersz w {name}", "{count} wiersze w {name}", "{count} wierszy w {name}"),
}


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({}, None),
        ({"Open {name}": None}, "is not translated"),
        ({"Open {name}": ""}, "is not translated"),
        ({"Open {name}": "Otwórz"}, "has other placeholders"),
        ({"Open {name}": "Otwórz {name} {nazwa}"}, "has other placeholders"),
        ({ROWS: SOUND[ROWS][:2]}, "lacks a plural form"),
        ({ROWS: (*SOUND[ROWS][:2], "")}, "lacks a plural form"),
        ({ROWS: (*SOUND[ROWS][:2], "wierszy w {name}")}, "has other placeholders"),
        ({"Close": "Zamknij"}, "is stale"),
    ],
)
def test_a_fault_is_found(changes, fault):
    template, polish = Catalog(), Catalog(locale="pl")
    for key in SOUND:
        template.add(key)
    for key, translation in (SOUND | changes).items():
        if translation is not None:
            polish.add(key, translation)
    assert [found for found, _ in faults(template, polish)] == ([fault] if fault else [])
