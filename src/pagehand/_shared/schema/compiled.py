"""A schema is proven usable when it is compiled, so that validating with it later can only give a verdict."""

from collections.abc import Iterator
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any

from referencing.exceptions import Unresolvable

from pagehand._shared import jsondata
from pagehand._shared.schema.node import DEFAULT_DIALECT, Dialect, Graph, Node, dialect_of
from pagehand._shared.schema.patterns import TooComplex, matcher
from pagehand._shared.schema.wording import describe

MAX_PROBLEMS = 5
MAX_SUBSCHEMAS = 20_000

# The keywords that hold subschemas, by how they hold them. The first group applies to the same instance.
_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies")
_NESTED = (
    *("properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
)
_KEYED = frozenset({"properties", "patternProperties", "dependentSchemas", "dependencies"})


class SchemaError(ValueError):
    """The schema cannot be used."""


class Schema:
    """A schema that is ready to validate with. `text` is its JSON, and `data` is that parsed, for reading only."""

    def __init__(self, text: str, graph: Graph) -> None:
        self.text, self._graph = text, graph
        self.data: Any = graph.root.schema

    def problems(self, instance: Any, subject: str = "the arguments") -> list[str]:
        """The first few things wrong with JSON data, as sentences. Empty means valid."""
        return _problems(self._graph, instance, subject)

    def first_fault(self, instance: Any) -> tuple[tuple[str | int, ...], str, Any] | None:
        """Where the first problem is, the keyword that it breaks, and that keyword's value. None if that is unknown."""
        try:
            error = next(iter(self._graph.errors(instance)), None)
            return (tuple(error.relative_path), str(error.validator), error.validator_value) if error else None
        except (TooComplex, RecursionError):
            return None
        finally:
            self._graph.release()


def compile_schema(schema: object) -> Schema:
    """Check a schema and make it ready for use, or raise a SchemaError that says what is wrong with it."""
    try:
        return compile_schema_text(jsondata.dumps(schema))
    except jsondata.JsonError as error:
        raise SchemaError(f"the schema {error}") from None


@lru_cache(maxsize=2048)
def compile_schema_text(text: str) -> Schema:
    """Do as `compile_schema` for JSON text. It is cached, since a view registers again each time it mounts."""
    try:
        schema = jsondata.loads(text)
        _check_form(schema, dialect_of(schema, DEFAULT_DIALECT))
        graph = Graph(schema)
        _check_reachable(graph.root)
    except jsondata.JsonError as error:
        raise SchemaError(f"the schema {error}") from None
    except Unresolvable as error:
        raise SchemaError(f"the reference {error.ref!r} leads nowhere; references are never fetched") from None
    except CycleError:
        raise SchemaError("a $ref leads back to itself without passing through a property or an item") from None
    except ValueError as error:
        raise SchemaError(str(error)) from None
    return Schema(text, graph)


def _problems(graph: Graph, instance: Any, subject: str) -> list[str]:
    try:
        return [describe(error, subject) for error in islice(graph.errors(instance), MAX_PROBLEMS)]
    except (TooComplex, RecursionError):
        return [f"{subject} could not be checked within the limits of nesting and work; send something simpler"]
    finally:
        graph.release()


@cache
def _metaschema(dialect: Dialect) -> Graph:
    return Graph(dialect.metaschema)


def _check_form(schema: Any, dialect: Dialect) -> None:
    if problems := _problems(_metaschema(dialect), schema, "the schema"):
        raise ValueError("; ".join(dict.fromkeys(problems)))


def _check_reachable(root: Node) -> None:
    """Resolve every reference, compile every pattern, and refuse a loop that consumes no input."""
    in_place: dict[Node, list[Node]] = {}
    pending, well_formed = [root], {id(root.schema)}
    while pending:
        node = pending.pop()
        if node in in_place or isinstance(node.schema, bool):
            continue
        if len(in_place) >= MAX_SUBSCHEMAS:
            raise ValueError(f"the schema has more than {MAX_SUBSCHEMAS:,} subschemas")
        _check_patterns(node.schema)
        targets = [node.follow(keyword) for keyword in node.references]
        for target in targets:
            # A reference can point into a part of the document that the metaschema does not look at.
            if id(target.schema) not in well_formed:
                _check_form(target.schema, target.dialect)
                well_formed.add(id(target.schema))
        in_place[node] = [*targets, *_children(node, _IN_PLACE)]
        pending += [*in_place[node], *_children(node, _NESTED)]
    TopologicalSorter(in_place).prepare()


def _children(node: Node, keywords: tuple[str, ...]) -> Iterator[Node]:
    for keyword in node.schema.keys() & keywords:
        held = node.schema[keyword]
        if keyword not in node.dialect.keywords and not (keyword in ("then", "else") and "if" in node.dialect.keywords):
            continue
        for schema in held.values() if keyword in _KEYED else held if isinstance(held, list) else [held]:
            if isinstance(schema, dict):
                child = node.evolve(schema)
                if child.dialect is not node.dialect:
                    _check_form(schema, child.dialect)
                yield child


def _check_patterns(schema: dict[str, Any]) -> None:
    for pattern in (*schema.get("patternProperties", ()), *([schema["pattern"]] if "pattern" in schema else ())):
        try:
            matcher(pattern)
        except ValueError as error:
            raise ValueError(f"the pattern {pattern!r} is not a JavaScript regular expression ({error})") from None
