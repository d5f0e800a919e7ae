import hashlib
import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import example, given, settings, strategies as st

from pagehand.model._digest import input_digest, output_digest
from pagehand.testing.scripted_transport import ScriptedTransport
from tests.model.harness import ask

VECTORS = json.loads(Path(__file__).with_name("digests.json").read_text())
CANONICAL_IN_NODE = """
const canonical = (v) =>
  Array.isArray(v) ? `[${v.map(canonical)}]`
  : v && typeof v === "object" ? `{${Object.keys(v).sort().map((k) => `${JSON.stringify(k)}:${canonical(v[k])}`)}}`
  : JSON.stringify(v);
require("readline").createInterface({ input: process.stdin }).on("line", (line) =>
  console.log(canonical({ ...JSON.parse(line), version: "ifc-lite.ai.logical-input.v1" })));
"""


async def provenance_of(prepared):
    outcome = await ask(ScriptedTransport("ok"), prepare_input=lambda: prepared)
    assert outcome.kind == "completed"
    return outcome.receipt.to_json()["provenance"]


@pytest.mark.parametrize("vector", VECTORS["input"])
async def test_input_vectors(vector):
    provenance = await provenance_of(vector["prepared"])
    assert provenance.get("inputDigest", {}).get("value") == vector.get("sha256")
    assert provenance.get("inputDigestUnavailable") == vector.get("unavailable")


@pytest.mark.parametrize("vector", VECTORS["output"])
async def test_output_vectors(vector):
    outcome = await ask(ScriptedTransport(vector["text"]))
    assert outcome.receipt.provenance.output_text_digest.value == vector["sha256"]
    assert output_digest(vector["text"]).value == vector["sha256"]


@pytest.mark.parametrize(
    ("build", "most"),
    [(lambda n: [0] * n, 99_993), (lambda n: ["a" * n], 3_999_942), (lambda n: ["😀" * n], 1_999_971)],
)
async def test_the_digest_stops_at_its_limits_but_the_request_goes_on(build, most):
    fits, over = [await provenance_of(json.dumps({"messages": build(n)}, ensure_ascii=False)) for n in (most, most + 1)]
    assert "inputDigest" in fits
    assert over["inputDigestUnavailable"] == "digest-limit"
    assert "inputDigest" not in over


def test_an_integer_beyond_any_double_has_no_digest():
    assert input_digest({"messages": [10**400]}) == "non-json-input"


@pytest.fixture(scope="module")
def node():
    with subprocess.Popen(["node", "-e", CANONICAL_IN_NODE], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process


NUMBERS = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False),
    st.integers(-(10**25), 10**25),
    st.builds(lambda digits, power: float(f"{digits}e{power}"), st.integers(-(10**17), 10**17), st.integers(-26, 24)),
)
TEXT = st.text('019aZ_é\x00\x1f\x7f"\\/\u2028\ud7ff\ud83d\ude00\ue000\uff5e😀𐀀', max_size=4)
VALUES = st.recursive(
    NUMBERS | TEXT | st.booleans() | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=8,
)


@settings(max_examples=50)
@given(st.lists(NUMBERS, min_size=10), st.dictionaries(TEXT, VALUES))
@example([1.0, -0.0, 1e21, 1e21 - 1e6, 1e-6, 1e-7, 5e-324, 2**53 + 1], {"9": 0, "10": 0, "\uff5e": 0, "😀": 0})
def test_numbers_and_key_order_match_node(node, numbers, record):
    prepared = json.dumps({"messages": [numbers, record]})
    node.stdin.write(prepared.encode() + b"\n")
    node.stdin.flush()
    canonical = node.stdout.readline().removesuffix(b"\n")
    assert input_digest(json.loads(prepared)).value == hashlib.sha256(canonical).hexdigest(), canonical
