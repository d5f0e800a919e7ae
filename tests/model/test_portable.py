import copy
import re

import pytest
from hypothesis import given, settings, strategies as st
from jsonschema import Draft202012Validator

from pagehand.model.portable import ToolNames, portable_schema

STRING, INTEGER = {"type": "string"}, {"type": "integer"}


@given(st.sets(st.text("a9._- é😀", max_size=3) | st.text("a.", min_size=63, max_size=66)))
def test_names_map_to_portable_ones_and_back(originals):
    names = ToolNames(originals)
    for name in originals:
        assert re.fullmatch("[A-Za-z_][A-Za-z0-9_-]{0,63}", names.to_wire(name))
        assert names.from_wire(names.to_wire(name)) == name


def test_a_portable_name_is_kept_and_a_clash_raises():
    assert (ToolNames.to_wire("save-note_2"), ToolNames([]).from_wire("made.up")) == ("save-note_2", "made.up")
    with pytest.raises(ValueError, match="rename one"):
        ToolNames(["a.b", ToolNames.to_wire("a.b")])


def test_a_generated_schema():
    word = {**STRING, "pattern": r"^\p{L}+$", "format": "emoji", "description": "A word.", "maxLength": 9}
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/a~1node"}, "pattern": {"const": 1}}}
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": {"a/node": node},
        "properties": {"q": word, "head": {"$ref": "#/$defs/a~1node"}, "tags": {"type": "array"}},
        "required": ["q"],
    }
    original = copy.deepcopy(schema)
    assert portable_schema(schema) == {
        "type": "object",
        "properties": {
            "q": {**STRING, "description": r"A word. (pattern: ^\p{L}+$, format: emoji)", "maxLength": 9},
            "head": {"type": "object", "properties": {"next": {"type": "object"}, "pattern": {"enum": [1]}}},
            "tags": {"type": "array", "items": {}},
        },
        "required": ["q"],
    }
    strict = portable_schema(schema, strict=True)
    assert strict["additionalProperties"] is strict["properties"]["head"]["additionalProperties"] is False
    assert "maxLength: 9" in strict["properties"]["q"]["description"]
    assert schema == original


def test_a_union_at_the_root_becomes_one_object():
    by_id = {"properties": {"by": {"const": "id"}, "id": INTEGER}, "required": ["by", "id"]}
    by_name = {"properties": {"by": {"const": "name"}, "name": STRING}, "required": ["by", "name"]}
    assert portable_schema({"oneOf": [by_id, by_name]}) == {
        "type": "object",
        "properties": {"by": {"anyOf": [{"enum": ["id"]}, {"enum": ["name"]}]}, "id": INTEGER, "name": STRING},
        "required": ["by"],
    }


@pytest.mark.parametrize(
    ("array", "items"),
    [
        ({"prefixItems": [INTEGER, STRING], "maxItems": 2}, {"anyOf": [INTEGER, STRING]}),
        ({"prefixItems": [INTEGER], "items": STRING}, {"anyOf": [INTEGER, STRING]}),
        ({"items": [INTEGER, INTEGER], "additionalItems": False}, INTEGER),
        ({"prefixItems": [INTEGER]}, {}),
    ],
)
def test_a_tuple_becomes_a_list_of_what_it_may_hold(array, items):
    assert portable_schema({"properties": {"a": {"type": "array", **array}}})["properties"]["a"]["items"] == items


def test_references_that_multiply_are_refused():
    levels = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 9} for n in range(12)}
    with pytest.raises(ValueError, match="over 20,000 parts"):
        portable_schema({"$defs": levels, "$ref": "#/$defs/d0"})


KEYS = st.sampled_from("ab")
SCHEMAS = st.recursive(
    st.sampled_from([STRING, INTEGER, {"const": 1}, {"minimum": 1}, {"pattern": "^a"}, {}]),
    lambda inner: st.one_of(
        st.fixed_dictionaries(
            {"properties": st.dictionaries(KEYS, inner)},
            optional={"required": st.lists(KEYS, unique=True), "additionalProperties": st.booleans() | inner},
        ),
        st.fixed_dictionaries({"prefixItems": st.lists(inner, min_size=1, max_size=2)}, optional={"items": inner}),
        st.dictionaries(st.sampled_from(["anyOf", "oneOf", "allOf"]), st.lists(inner, min_size=1, max_size=2)),
    ),
    max_leaves=6,
)
VALUES = [0, 1, "a", "b", [], [1, "a"], ["a", 0, 1], {}, {"a": 1}, {"b": "a"}, {"a": "b", "b": 0}]


@settings(max_examples=200)
@given(SCHEMAS)
def test_the_copy_of_an_argument_allows_whatever_the_original_does(schema):
    portable = portable_schema({"properties": {"argument": schema}})["properties"]["argument"]
    for value in filter(Draft202012Validator(schema).is_valid, VALUES):
        Draft202012Validator(portable).validate(value)
