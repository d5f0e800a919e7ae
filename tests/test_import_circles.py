"""No module of pagehand imports itself by way of others, even for typing or inside a function.

import-linter's contracts, in pyproject.toml, say which way imports point between packages. Its check for circles
compares only siblings, and so misses a module that imports its own package's `__init__`.
"""

from graphlib import CycleError, TopologicalSorter

import grimp


def circle_in(graph):
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_there_is_no_import_circle():
    graph = grimp.build_graph("pagehand", cache_dir=None)
    assert circle_in(graph) is None
    graph.add_import(importer="pagehand.actions.calls.call", imported="pagehand.actions")
    assert "pagehand.actions.calls.call" in circle_in(graph)
