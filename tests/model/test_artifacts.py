import json
from importlib.resources import files

import pytest

from pagehand.model.artifacts import MODEL_CHANGE_GUIDANCE, change_key, parse_model_change_batch

GLOBAL_ID = "0123456789abcdefghij_$"
TARGET = {"globalId": GLOBAL_ID}
SET = {"op": "property.set", "target": TARGET, "pset": "P", "name": "n", "expected": None, "value": False}
DELETE = {"op": "property.delete", "target": {**TARGET, "modelId": "é"}, "pset": "P", "name": "n", "expected": 0}
QUANTITY = {"op": "quantity.set", "target": TARGET, "qset": "P", "name": "n", "expected": 1, "value": 2.5}
ATTRIBUTE = {"op": "attribute.set", "target": TARGET, "name": "Tag", "expected": "x" * 3000, "value": ""}


def batch_of(*changes, **fields):
    return {"version": 1, "kind": "model.changes", "title": "Fix", "changes": list(changes), **fields}


def parse(*changes, **fields):
    return parse_model_change_batch(json.dumps(batch_of(*changes, **fields)))


def test_every_op_round_trips_and_unknown_keys_are_dropped():
    changes = [SET, DELETE, QUANTITY, ATTRIBUTE]
    given = batch_of(*({"value": 1, **change, "note": 1} for change in changes), title=" Fix ", rationale="Why", x=1)
    batch = parse_model_change_batch(f"\n```json {json.dumps(given)}```")
    assert batch.to_json() == batch_of(*changes, rationale="Why")
    assert [change_key(change).replace(GLOBAL_ID, "G") for change in batch.changes] == [
        '[null,"G","p","P","n"]',
        '["é","G","p","P","n"]',
        '[null,"G","q","P","n"]',
        '[null,"G","a","Tag"]',
    ]


def test_the_example_in_the_guidance_parses():
    assert parse_model_change_batch(MODEL_CHANGE_GUIDANCE.split("\n\n")[1]).changes[0].data_type == "IfcLabel"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("version", bad) for bad in (2, True, "1")),
        *(("title", bad) for bad in (" ", "😀" * 101, None)),
        *(("rationale", bad) for bad in (None, "x" * 2001)),
        *(("changes", bad) for bad in ([], [SET] * 501, {})),
        ("kind", "other"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_batch(name, value):
    with pytest.raises(ValueError, match=name):
        parse(SET, **{name: value})


@pytest.mark.parametrize(
    ("text", "words"), [("[" * 8000, "nested"), (" " * 400_001, "400,000"), ("Sure: {}", "not valid JSON")], ids=len
)
def test_text_that_is_no_batch(text, words):
    with pytest.raises(ValueError, match=words):
        parse_model_change_batch(text)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ([], "object"),
        ({"op": "property.set"}, "expected is missing"),
        ({**SET, "op": ["x"]}, "op must"),
        ({**SET, "target": {"globalId": GLOBAL_ID + "\n"}}, "globalId"),
        ({**SET, "target": {**TARGET, "modelId": None}}, "modelId"),
        *(({**SET, "value": bad}, "value must") for bad in (None, [], "x" * 2001, 10**400)),
        ({**SET, "pset": ""}, "pset"),
        ({**DELETE, "expected": None}, "expected must"),
        ({**DELETE, "target": TARGET}, "same value as change 1"),
        ({**QUANTITY, "value": True}, "finite numbers"),
        ({**ATTRIBUTE, "name": "GlobalId"}, "name must"),
        ({**ATTRIBUTE, "expected": None}, "strings"),
    ],
)
def test_a_bad_change_is_named_by_its_position(change, words):
    with pytest.raises(ValueError, match=f"^Change 2: .*{words}"):
        parse(SET, change)


@pytest.mark.parametrize(
    ("data_type", "fits", "does_not"),
    [
        ("IfcLabel", ["😀" * 255], ["x" * 256, 1]),
        ("IfcDate", ["whenever", "x" * 256], [20240101]),
        ("IfcLogical", [True], ["UNKNOWN", 1]),
        ("IfcInteger", [3.0, -9e20], [3.5, 1e21, True, "3"]),
        ("IfcCountMeasure", [2.5], [False]),
        ("IfcPositiveLengthMeasure", [1e-9], [0, -1]),
        ("IfcNonNegativeLengthMeasure", [0], [-1e-9]),
        ("IfcNormalisedRatioMeasure", [0, 1], [1.01]),
        ("IfcPHMeasure", [14], [14.1, -1]),
        *((name, [], ["0"]) for name in ("IfcBinary", "IfcComplexNumber", "IfcURIReference", " IfcLabel")),
    ],
)
def test_data_types(data_type, fits, does_not):
    for value in fits:
        assert parse({**SET, "dataType": data_type.upper(), "value": value}).changes[0].data_type == data_type
    for value in does_not:
        with pytest.raises(ValueError, match=data_type):
            parse({**SET, "dataType": data_type, "value": value})


def test_the_table_has_every_scalar_type():
    table = json.loads(files("pagehand.model.artifacts").joinpath("ifc4_values.json").read_text())
    assert sum(rule["base"] != "compound" for rule in table.values()) == 105
