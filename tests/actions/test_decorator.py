from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import pytest

from pagehand.actions import ActionRuntime, action


class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"


class Address(TypedDict):
    city: str
    floor: NotRequired[int]


@dataclass
class Line:
    sku: str
    size: Size = Size.SMALL
    notes: list[str] = field(default_factory=list)


@dataclass
class Tree:
    children: list[Tree]


async def call(made, args):
    runtime = ActionRuntime()
    runtime.register([made])
    return await runtime.execute(call_id="c", name=made.name, args=args)


def test_schema_comes_from_hints():
    @action
    def search(query: Annotated[str, "Words to find", {"minLength": 1}], sort: Literal["new", "old"] = "new"):
        """Search the catalogue."""

    assert (search.name, search.description) == ("search", "Search the catalogue.")
    assert search.input_schema == {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "Words to find", "minLength": 1},
            "sort": {"type": "string", "enum": ["new", "old"], "default": "new"},
        },
        "required": ["query"],
        "additionalProperties": False,
    }


async def test_function_receives_its_declared_types_and_context():
    seen = {}

    @action(name="order")
    async def place(lines: list[Line], to: Address | None, count: int, price: float, sizes: dict[str, Size], ctx):
        seen.update(lines=lines, to=to, kinds=(type(count), type(price)), sizes=sizes, call_id=ctx.call_id)
        return lines

    args = {"lines": [{"sku": "a", "size": "l"}], "to": {"city": "Oslo"}, "count": 2.0, "price": 3, "sizes": {"a": "s"}}
    response = await call(place, args)
    assert response.result == [{"sku": "a", "size": "l", "notes": []}]
    assert seen == {
        "lines": [Line("a", Size.LARGE)],
        "to": {"city": "Oslo"},
        "kinds": (int, float),
        "sizes": {"a": Size.SMALL},
        "call_id": "c",
    }


async def test_union_gives_the_member_that_matched():
    @action
    def kind(value: Size | Line | bool | int, anything: Any = None):
        return type(value).__name__

    kinds = [(await call(kind, {"value": value})).result for value in ("s", {"sku": "a"}, True, 1)]
    assert kinds == ["Size", "Line", "bool", "int"]


async def test_explicit_schema_skips_inference():
    @action(input_schema={"type": "object", "required": ["tree"]})
    def count(tree):
        return len(tree)

    assert (await call(count, {"tree": [[], []]})).result == 2


def untyped(a): ...
def starred(*a: int): ...
def binary(a: bytes): ...
def recursive(a: Tree): ...
def constrained(a: Annotated[int, range(3)]): ...


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (untyped, "a: add a type hint"),
        (starred, "named parameter"),
        (binary, "a: .*bytes.* has no JSON form"),
        (recursive, "Tree contains itself"),
        (constrained, "Annotated takes"),
    ],
)
def test_unusable_signature_names_the_parameter(function, cause):
    with pytest.raises(TypeError, match=cause):
        action(function)


def test_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="unknown field 'polcy'"):
        action(polcy="confirm", name="x")(lambda: None)
