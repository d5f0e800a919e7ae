import pytest

from pagehand._shared.schema import SchemaError, compile_schema
from tests.shared.schema_cases import REFUSALS, VERDICTS, official_suite


@pytest.mark.parametrize("case", VERDICTS)
def test_verdict(case):
    schema, instance, valid = VERDICTS[case]
    assert (compile_schema(schema).problems(instance) == []) is valid


@pytest.mark.parametrize("case", REFUSALS)
def test_unusable_schema_is_refused(case):
    schema, cause = REFUSALS[case]
    with pytest.raises(SchemaError, match=cause):
        compile_schema(schema)


def test_official_suite():
    cases = [(group, case) for group in official_suite() for case in group["tests"]]
    wrong = [c["description"] for g, c in cases if (not compile_schema(g["schema"]).problems(c["data"])) != c["valid"]]
    assert len(cases) > 1000
    assert wrong == []


def test_problems_say_where_and_what():
    item = {"properties": {"qty": {"minimum": 1}}, "required": ["sku"]}
    properties = {"items": {"items": item}, "limit": {"type": "integer"}, "range": {"type": "object"}}
    schema = compile_schema({"properties": properties, "additionalProperties": False})
    assert schema.problems({"items": [{"qty": 0}], "limit": None, "range": "{}", "extra": 1}) == [
        "items[0].qty must be at least 1",
        "items[0].sku is required",
        "limit must be an integer, not null; if it has no value, leave it out instead of sending null",
        "range must be an object, not a string (send the value itself, not JSON text inside a string)",
        "extra is not allowed; leave it out",
    ]


def test_only_the_first_few_problems_are_listed():
    assert len(compile_schema({"items": {"type": "string"}}).problems([1] * 1000)) == 5
