"""Drives jsonschema's keyword functions over a schema, with bounded depth and work.

jsonschema's own driver builds a validator for every value it visits, and returns to Python's regexes wherever it meets
a `$schema`. A node is built once per subschema, and keeps our keywords throughout.
"""

from dataclasses import dataclass
from typing import Any

import jsonschema
from jsonschema import ValidationError
from jsonschema_specifications import REGISTRY as METASCHEMAS  # type: ignore[import-untyped]
from referencing import Specification
from referencing.jsonschema import specification_with

from pagehand._shared import jsondata
from pagehand._shared.schema.keywords import REFERENCES, REPLACEMENTS, Errors, Keyword, is_type, resolve
from pagehand._shared.schema.patterns import TooComplex

# Two Python frames a level: well inside both the recursion limit and the browser's stack.
MAX_NESTING = 330
BASE_STEPS = 30_000
STEPS_PER_CHARACTER = 4


@dataclass(frozen=True, eq=False)
class Dialect:
    """The rules of one draft of JSON Schema. In the older ones, keywords beside a `$ref` are ignored."""

    keywords: dict[str, Keyword]
    metaschema: Any
    specification: Specification[Any]
    ref_hides_siblings: bool


def _dialect(stock: Any) -> tuple[str, Dialect]:
    uri = stock.ID_OF(stock.META_SCHEMA)
    keywords = {name: REPLACEMENTS.get(name, check) for name, check in stock.VALIDATORS.items() if name != "format"}
    old = "unevaluatedItems" not in keywords
    return _bare(uri), Dialect(keywords, stock.META_SCHEMA, specification_with(uri), old)


def _bare(uri: str) -> str:
    return uri.partition("://")[2].rstrip("#")


DIALECTS = dict(
    _dialect(getattr(jsonschema, f"Draft{draft}Validator")) for draft in ("202012", "201909", "7", "6", "4")
)
DEFAULT_DIALECT = next(iter(DIALECTS.values()))


def dialect_of(schema: Any, default: Dialect) -> Dialect:
    """The draft that a schema names in `$schema`, or `default`. Raises ValueError for one that we do not know."""
    if not isinstance(schema, dict) or "$schema" not in schema:
        return default
    uri = schema["$schema"]
    if not isinstance(uri, str) or _bare(uri) not in DIALECTS:
        raise ValueError(f"$schema {uri!r} is not one of drafts 4, 6, 7, 2019-09 and 2020-12")
    return DIALECTS[_bare(uri)]


class Graph:
    """The nodes of one root schema, and the allowance of the validation now running on them."""

    def __init__(self, schema: Any) -> None:
        dialect = dialect_of(schema, DEFAULT_DIALECT)
        # This registry has no way to retrieve, so a `$ref` is never fetched.
        resolver = METASCHEMAS.resolver_with_root(dialect.specification.create_resource(schema))
        self.root = Node(schema, dialect, resolver, self)
        self.targets: dict[tuple[int, tuple[str, ...]], Node] = {}
        self.depth = self.steps = 0
        self._unmeasured: list[Any] = []

    def errors(self, instance: Any) -> Errors:
        """Start a validation with a fresh allowance of work, and yield its errors."""
        self.depth, self.steps, self._unmeasured = 0, BASE_STEPS, [instance]
        return self.root.iter_errors(instance)

    def release(self) -> None:
        """Let go of the value that was validated, which may be large."""
        self._unmeasured = []

    def extend_allowance(self) -> None:
        """Allow more work, once, in proportion to the input's size. Only an exponential schema needs more."""
        if not self._unmeasured:
            raise TooComplex
        self.steps = STEPS_PER_CHARACTER * len(jsondata.encode(self._unmeasured.pop()))


class Node:
    """One subschema in its scope. `descend`, `evolve`, `is_valid` and `is_type` are what keyword functions call."""

    __slots__ = ("_checks", "_children", "dialect", "graph", "references", "resolver", "schema")
    is_type = staticmethod(is_type)

    def __init__(self, schema: Any, dialect: Dialect, resolver: Any, graph: Graph) -> None:
        self.schema, self.resolver, self.graph = schema, resolver, graph
        self.dialect = dialect = dialect_of(schema, dialect)
        self._children: dict[int | str, Node] = {}
        names = [name for name in schema if name in dialect.keywords] if isinstance(schema, dict) else []
        if dialect.ref_hides_siblings and "$ref" in names:
            names = ["$ref"]
        self._checks = [(name, dialect.keywords[name], schema[name]) for name in names]
        self.references = [name for name in names if name in REFERENCES]

    def evolve(self, schema: Any) -> "Node":
        """The node of one of this schema's own subschemas."""
        child = self._children.get(id(schema))
        if child is None:
            resolver = self.resolver
            if isinstance(schema, dict):
                resolver = resolver.in_subresource(self.dialect.specification.create_resource(schema))
            child = self._children[id(schema)] = Node(schema, self.dialect, resolver, self.graph)
        return child

    def follow(self, keyword: str) -> "Node":
        """The node that this schema's `$ref`, or other such keyword, leads to."""
        target = self._children.get(keyword)
        if target is None:
            resolved = resolve(self, keyword)
            # Only the first entry of each resource into the dynamic scope matters, which keeps the graph finite.
            scope = tuple(dict.fromkeys(reversed([uri for uri, _ in resolved.resolver.dynamic_scope()])))
            target = self._children[keyword] = self.graph.targets.setdefault(
                (id(resolved.contents), scope), Node(resolved.contents, self.dialect, resolved.resolver, self.graph)
            )
        return target

    def descend(self, instance: Any, schema: Any, path: str | int | None = None, schema_path: object = None) -> Errors:
        """Validate a part of the value against a subschema. `path` is that part's key or index."""
        return self.evolve(schema).iter_errors(instance, path)

    def is_valid(self, instance: Any) -> bool:
        """Whether the value satisfies this schema."""
        return next(self.iter_errors(instance), None) is None

    def iter_errors(self, instance: Any, path: str | int | None = None) -> Errors:
        """Yield what is wrong with the value. Raises TooComplex once the allowance is spent."""
        graph, schema = self.graph, self.schema
        graph.steps -= 1
        if graph.steps < 0:
            graph.extend_allowance()
        if graph.depth >= MAX_NESTING:
            raise TooComplex
        if schema is False:
            yield ValidationError("", validator="false", instance=instance, path=() if path is None else [path])
        depth = graph.depth
        for name, check, value in self._checks:
            graph.depth = depth + 1
            if (errors := check(self, value, instance, schema)) is None:
                continue
            for error in errors:
                if not isinstance(error.validator, str):
                    error.validator, error.validator_value = name, value
                    error.instance, error.schema = instance, schema
                if path is not None:
                    error.relative_path.appendleft(path)
                graph.depth = depth
                yield error
                graph.depth = depth + 1
        graph.depth = depth
