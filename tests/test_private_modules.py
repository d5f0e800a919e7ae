"""A module with a part that starts with `_` is imported only from inside that part's parent package."""

import grimp
import pytest


def may_import(importer, imported):
    parts = imported.split(".")
    parents = [parts[:place] for place, part in enumerate(parts) if part.startswith("_")]
    return all(importer.split(".")[: len(parent)] == parent for parent in parents)


def test_no_package_imports_the_private_modules_of_another():
    graph = grimp.build_graph("pagehand", cache_dir=None)
    imports = [(module, each) for module in graph.modules for each in graph.find_modules_directly_imported_by(module)]
    assert ("pagehand.model.request", "pagehand.model._attempt") in imports
    assert [pair for pair in sorted(imports) if not may_import(*pair)] == []


@pytest.mark.parametrize(
    ("importer", "imported", "is_allowed"),
    [
        ("top.model", "top.model._digest", True),
        ("top.model.anthropic._reply", "top.model._digest", True),
        ("top.server.app", "top._shared.schema.node", True),
        ("top.server.app", "top.model._digest", False),
        ("top.models", "top.model._digest", False),
        ("top.server.app", "top.browser._ffi.bridge", False),
        ("top.server.app", "top._shared.schema._node", False),
    ],
)
def test_the_rule(importer, imported, is_allowed):
    assert may_import(importer, imported) is is_allowed
