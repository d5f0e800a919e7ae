"""How a message is translated, and the rules for the source that extraction alone would not notice."""

import ast
import asyncio
import gettext as standard
import io
from string import Formatter

import pytest
from babel.messages import Catalog
from babel.messages.mofile import write_mo

from pagehand.messages import gettext, ngettext, translations
from tests.support.site import ROOT


def polish():
    catalogue = Catalog(locale="pl")
    catalogue.add("Remove {name}", "Usuń {name}")
    catalogue.add(("{count} file", "{count} files"), ("{count} plik", "{count} pliki", "{count} plików"))
    write_mo(compiled := io.BytesIO(), catalogue)
    return standard.GNUTranslations(io.BytesIO(compiled.getvalue()))


def test_braces_in_a_value_stay_text():
    assert gettext("Remove {name}", name="{name} {0} {") == "Remove {name} {0} {"


async def test_each_task_has_its_own_language_with_that_languages_plurals():
    async def say():
        await asyncio.sleep(0)
        return [gettext("Remove {name}", name="a"), *(ngettext("{count} file", "{count} files", n) for n in (1, 2, 5))]

    async def say_in_polish():
        translations.set(polish())
        return await asyncio.create_task(say())

    assert await asyncio.gather(say_in_polish(), say()) == [
        ["Usuń a", "1 plik", "2 pliki", "5 plików"],
        ["Remove a", "1 file", "2 files", "5 files"],
    ]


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
        ("lambda: ngettext(one, many, 2)", "is not a literal"),
        ("lambda: gettext('Remove {name}', file=name)", "has other braces than values"),
    ],
)
def test_a_broken_rule_is_found(source, fault):
    assert list(faults_in(ast.parse(source))) == [(1, fault)]
