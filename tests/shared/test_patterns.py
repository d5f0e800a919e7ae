"""Our search gives the verdicts of a JavaScript engine, and needs no time to speak of where that one would hang."""

import json
import random
import re
import subprocess

import pytest

from pagehand._shared.schema import compile_schema
from pagehand._shared.schema.patterns import matcher

ATOMS = [
    *"aab-1 é😀.",
    r"\d",
    r"\W",
    r"\s",
    "[ab]",
    "[^a]",
    r"[\]a]",
    "[^]",
    r"\p{L}",
    r"\u0061",
    r"\u{1F600}",
    r"\x62",
    r"\.",
]
REPEATS = ["", "", "", "*", "+", "?", "*?", "{2}", "{0,2}", "{1,}", "{2,3}?", "{0}"]


def random_pattern(pick, depth=2):
    def term():
        kind = pick([0, 0, 0, 1, 2, 2, 3] if depth else [0, 0, 0, 1])
        if kind < 2:
            return pick(ATOMS) + pick(REPEATS) if kind == 0 else pick(["^", "$", r"\b", r"\B"])
        inner = random_pattern(pick, depth - 1)
        return (
            f"{pick(['(', '(?:'])}{inner}){pick(REPEATS)}" if kind == 2 else f"(?{pick(['=', '!', '<=', '<!'])}{inner})"
        )

    return "|".join("".join(term() for _ in range(pick([1, 2, 3]))) for _ in range(pick([1, 1, 2])))


def test_random_patterns_get_the_verdicts_of_v8():
    pick = random.Random(1).choice
    patterns = [pick(["{}", "^(?:{})$"]).format(random_pattern(pick)) for _ in range(1500)]
    cases = [(pattern, "".join(pick("aaab-1 é😀\n") for _ in range(size))) for pattern in patterns for size in range(6)]
    program = "console.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map(([p, t]) => RegExp(`^[^]*?(?:${p})`, 'u').test(t))))"
    answer = subprocess.run(
        ["node", "-e", program], input=json.dumps(cases), capture_output=True, text=True, check=True
    )
    verdicts = json.loads(answer.stdout)
    assert 0.2 < sum(verdicts) / len(cases) < 0.8
    assert [case for case, verdict in zip(cases, verdicts, strict=True) if matcher(case[0])(case[1]) != verdict] == []


@pytest.mark.parametrize(
    ("pattern", "taken", "refused"),
    [
        (r"^a\:{x}]\u{2}$", "a:{x}]uu", "a:x"),
        (r"^(?<year>\d{4})-\cJ\0$", "2024-\n\0", "24-\n\0"),
        (r"^(['\"]).*\1$", "'a'", "'a\""),
        (r"^\uD83D\uDE00+$", "😀😀", "a"),
        (r"^(?:[A-Za-z0-9+/]{4})*$", "QUJD" * 10_000, "QUJD" * 10_000 + "Q"),
    ],
    ids=["without the Unicode flag", "a named group", "a backreference", "a surrogate pair", "long base64"],
)
def test_rarer_syntax(pattern, taken, refused):
    assert (matcher(pattern)(taken), matcher(pattern)(refused)) == (True, False)


@pytest.mark.parametrize(
    "pattern", ["^(a+)+$", "^(a|aa)*$", r"^(\w+\s?)*$", "(?=(a*)*b)", "a*a*a*a*a*b", "^(a{1,9}){1,99}$"]
)
def test_a_pattern_that_would_backtrack_for_ever_gets_its_verdict(pattern):
    [problem] = compile_schema({"pattern": pattern}).problems("a" * 2_000 + "!")
    assert "limits" not in problem


def test_length_comes_first_and_work_is_bounded():
    text = "ab" * 400_000
    [problem] = compile_schema({"pattern": "^(ab)*$", "maxLength": 10}).problems(text)
    assert re.search(r"\b10\b", problem)
    assert "limits of nesting and work" in compile_schema({"pattern": "^(ab)*$"}).problems(text)[0]
