import json

import pytest

from tests.shared.schema_cases import REFUSALS, VERDICTS, official_suite

VERDICTS_IN_PAGE = """
import json
from pagehand._shared.schema import compile_schema
[not compile_schema(schema).problems(instance) for schema, instance in json.loads({!r})]
"""


@pytest.mark.parametrize("case", VERDICTS)
def test_verdict(shared_tab, case):
    schema, instance, valid = VERDICTS[case]
    assert shared_tab.py(VERDICTS_IN_PAGE.format(json.dumps([[schema, instance]]))) == [valid]


@pytest.mark.parametrize("case", REFUSALS)
def test_unusable_schema_is_refused_at_registration(scene, case):
    schema, cause = REFUSALS[case]
    assert cause in scene("return thrown(() => register({inputSchema: arg}))", schema)


def test_schema_nested_to_the_limit_registers(scene):
    assert (
        scene("""
        register({inputSchema: JSON.parse('{"not":'.repeat(62) + "{}" + "}".repeat(62))});
        return brief(await call());""")
        == "ok"
    )


def test_reference_is_never_fetched(tab, site):
    url = site.file("remote.json", "{}")
    assert "never fetched" in tab.js(
        """try { api.createActionRuntime().register([{name: "a", run() {}, inputSchema: {$ref: arg}}]); }
        catch (error) { return error.message; }""",
        url,
    )
    assert "/remote.json" not in site.requests


def test_official_suite(shared_tab):
    cases = [(group, case) for group in official_suite() for case in group["tests"]]
    verdicts = shared_tab.py(VERDICTS_IN_PAGE.format(json.dumps([[g["schema"], c["data"]] for g, c in cases])))
    assert len(cases) > 1000
    assert [
        case["description"] for (_, case), valid in zip(cases, verdicts, strict=True) if valid != case["valid"]
    ] == []
