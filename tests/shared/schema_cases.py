"""Cases that must get the same verdict on CPython and in a page."""

import json
import os
from pathlib import Path

import pytest

DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema"
DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"
TREE = {
    "$defs": {"t": {"anyOf": [{"type": "null"}, {"type": "array", "items": {"$ref": "#/$defs/t"}}]}},
    "$ref": "#/$defs/t",
}
DIGITS = {"pattern": r"^\d+$"}


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


VERDICTS = {
    "unicode property": ({"pattern": r"^\p{L}+$"}, "été", True),
    "named group": ({"pattern": r"^(?<y>\d{4})$"}, "2026", True),
    "escape legal only without the u flag": ({"pattern": r"^a\:b$"}, "a:b", True),
    "dollar before a newline": ({"pattern": "^[a-z]+$"}, "abc\n", False),
    "arabic digits": (DIGITS, "٤٢", False),
    "accented word": ({"pattern": r"^\w+$"}, "é", False),
    "unanchored": ({"pattern": "b"}, "abc", True),
    "subschema with its own $schema": ({"items": {"$schema": DRAFT_2020, **DIGITS}}, ["٤٢"], False),
    "reference to a root with $schema": ({"$schema": DRAFT_2020, "items": {"$ref": "#"}, **DIGITS}, ["٤٢"], False),
    "patterns decide what is additional": (
        {"patternProperties": {r"^\d$": {}}, "additionalProperties": False},
        {"٤": 1},
        False,
    ),
    "patterns decide what is unevaluated": (
        {"patternProperties": {r"^\d$": {}}, "unevaluatedProperties": False},
        {"٤": 1},
        False,
    ),
    "cents": ({"multipleOf": 0.01}, 19.99, True),
    "half cents": ({"multipleOf": 0.01}, 19.995, False),
    "many distinct objects": ({"uniqueItems": True}, [{"n": n} for n in range(20_000)], True),
    "one is not true": ({"uniqueItems": True}, [[1], [True]], True),
    "one is one point zero": ({"uniqueItems": True}, [{"a": 1}, {"a": 1.0}], False),
    "whole float is an integer": ({"type": "integer"}, 2.0, True),
    "true is no number": ({"type": "number"}, True, False),
    "format is an annotation": ({"format": "email"}, "nobody", True),
    "draft 7 tuple": ({"$schema": DRAFT_7, "items": [{"type": "string"}], "additionalItems": False}, ["a", "b"], False),
    "draft 7 hides a reference's siblings": (
        {"$schema": DRAFT_7, "definitions": {"a": {}}, "items": {"$ref": "#/definitions/a", "type": "string"}},
        [1],
        True,
    ),
    "draft 2019 recursion": (
        {"$schema": DRAFT_2019, "$recursiveAnchor": True, "type": "array", "items": {"$recursiveRef": "#"}},
        [[1]],
        False,
    ),
    "recursion to the depth limit": (TREE, nested(64), True),
    "exponential schema": ({"allOf": [{"items": {"$ref": "#"}}, {"items": {"$ref": "#"}}]}, nested(60), False),
    "reference chain past the nesting limit": (
        {"$defs": {str(n): {"$ref": f"#/$defs/{n + 1}"} for n in range(2000)} | {"2000": {}}, "$ref": "#/$defs/0"},
        1,
        False,
    ),
}

REFUSALS = {
    "endless reference": ({"$ref": "#"}, "leads back to itself"),
    "endless through allOf": ({"$defs": {"a": {"allOf": [{"$ref": "#"}]}}, "not": {"$ref": "#/$defs/a"}}, "leads back"),
    "dangling reference": ({"items": {"$ref": "#/$defs/missing"}}, "leads nowhere"),
    "reference to something else": ({"$ref": "#/x", "x": {"type": 3}}, "type"),
    "misspelt type": ({"type": "strnig"}, "type matches none"),
    "bad pattern": ({"properties": {"a": {"pattern": "("}}}, "not a JavaScript regular expression"),
    "python-only pattern": ({"pattern": "(?P<y>a)"}, "not a JavaScript regular expression"),
    "unknown draft": ({"$schema": "urn:other"}, "is not one of drafts"),
}


def official_suite():
    """The draft 2020-12 groups of json-schema-org's suite that need no remote schemas."""
    folder = os.environ.get("PAGEHAND_JSON_SCHEMA_SUITE")
    if not folder:
        pytest.skip("set PAGEHAND_JSON_SCHEMA_SUITE to a folder of the JSON Schema Test Suite's draft2020-12 files")
    groups = [group for path in sorted(Path(folder).glob("*.json")) for group in json.loads(path.read_bytes())]
    return [group for group in groups if "localhost:1234" not in json.dumps(group)]
