"""The fields that a schema and its arguments give, and what an edit of them makes of the arguments."""

import pytest

from pagehand.actions import Draft
from pagehand.gate.fields import ABSENT, MOST_FIELDS, fields_of, in_words, with_values

LINE = {"type": "object", "properties": {"unitPrice": {"type": "number"}, "kind": {"$ref": "#/$defs/Kind"}}}
ORDER = {
    "$defs": {"Line": LINE | {"required": ["kind"]}, "Kind": {"enum": ["new", "used"]}},
    "properties": {
        "due": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}], "title": "Due on"},
        "version": {"const": 2},
        "address": {"type": "object", "properties": {"city": {"type": "string"}}},
        "kinds": {"type": "array", "items": {"$ref": "#/$defs/Kind"}},
        "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
    },
}


def test_each_value_gets_a_field_however_deep_it_lies():
    fields = fields_of(ORDER, {"version": 2, "lines": [{"kind": "new"}], "meta": {"by": {"first_name": "Ann"}}})
    assert [(each["path"], each.get("record"), each["label"], each.get("required")) for each in fields] == [
        (["due"], None, "Due on", None),
        (["kinds"], None, "Kinds", None),
        (["lines", 0, "unitPrice"], "Lines, no. 1", "Unit price", None),
        (["lines", 0, "kind"], "Lines, no. 1", "Kind", True),
        (["meta", "by", "first_name"], "Meta › By", "First name", None),
    ]
    assert fields[0]["schema"] == {"type": ["string", "null"], "format": "date", "title": "Due on"}
    assert fields[1]["schema"]["items"] == fields[3]["schema"] == {"enum": ["new", "used"]}


def test_a_schema_that_refers_to_itself_ends_with_its_arguments():
    tree = {"properties": {"name": {"type": "string"}, "below": {"type": "array", "items": {"$ref": "#"}}}}
    fields = fields_of(tree | {"type": "object"}, {"below": [{"below": []}]})
    assert [each["path"] for each in fields] == [["name"], ["below", 0, "name"]]


def test_a_call_with_too_many_values_has_no_fields():
    assert [len(fields_of({}, dict.fromkeys(map(str, range(MOST_FIELDS + more)), 1))) for more in (0, 1)] == [1000, 0]


def test_an_edit_changes_a_copy_and_passes_over_a_path_that_leads_nowhere():
    args = {"a": [1, {"b": 2}], "c": 3}
    values = [(["a", 1, "b"], None), (["c"], ABSENT), (["d"], 4), (["a", 5], 0), (["x", "y"], 0)]
    assert (with_values(args, values), args) == ({"a": [1, {"b": None}], "d": 4}, {"a": [1, {"b": 2}], "c": 3})


def test_only_a_programmers_name_is_turned_into_words():
    names = ["unit_price", "homeURL", "ann@example.com", "Größe"]
    assert list(map(in_words, names)) == ["Unit price", "Home URL", "ann@example.com", "Größe"]


@pytest.mark.parametrize("field", [{"label": "A"}, {"path": [], "label": "A"}, {"path": [1.5], "label": "A"}, "a"])
def test_a_drafts_fields_are_checked(field):
    with pytest.raises(TypeError, match="fields must be a list"):
        Draft.read({"fields": [field]})
