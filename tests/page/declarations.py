"""Writes the TypeScript declarations of the page's script from Python's `Script`, so that the two cannot drift apart.

python -m tests.page.declarations
"""

import inspect
import json
import re
from collections.abc import Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from pagehand.page.dom import RequestListener, Script
from pagehand.page.facts import Element, Fact, Value

FILE = Path(__file__).parents[2] / "web/page/facts.d.ts"
HEADING = "// Written from `pagehand/page/dom.py` by `python -m tests.page.declarations`. The comments are there.\n"
PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null", Element: "number"}
METHODS = {name: method for name, method in vars(Script).items() if not name.startswith("_")}


def camel(name):
    return re.sub(r"_(\w)", lambda found: found[1].upper(), name)


def declarations():
    records = {}

    def write(kind, aliases=((Value, "Value"), (Fact, "Fact"))):
        origin, inner = get_origin(kind), get_args(kind)
        if alias := next((name for named, name in aliases if named == kind), None):
            return alias
        if origin is Literal:
            return " | ".join(map(json.dumps, inner))
        if origin in (Union, UnionType):
            return " | ".join(dict.fromkeys(map(write, inner)))
        if origin in (list, Sequence):
            return f"Array<{write(inner[0])}>"
        if origin is dict:
            return f"Record<string, {write(inner[1])}>"
        if origin is tuple:
            return f"[{', '.join(map(write, inner))}]"
        if kind not in PLAIN and kind.__name__ not in records:
            records[kind.__name__] = None  # A record may hold its own kind.
            optional = kind.__optional_keys__ if is_typeddict(kind) else kind._field_defaults
            records[kind.__name__] = f"{{ {members(get_type_hints(kind), optional)} }}"
        return PLAIN.get(kind, kind.__name__)

    def members(hints, optional):
        return ", ".join(f"{camel(name)}{'?' * (name in optional)}: {write(hint)}" for name, hint in hints.items())

    def signature(name, method):
        hints, parameters = get_type_hints(method), inspect.signature(method).parameters.values()
        answer = hints.pop("return")
        optional = [each.name for each in parameters if each.default is not each.empty]
        return f"    {camel(name)}({members(hints, optional)}): {'void' if answer is NoneType else write(answer)};\n"

    records |= {"Value": write(Value, ()), "Fact": write(Fact, ())}
    for name in ("on_request", "on_ending"):
        signature(name, getattr(RequestListener, name))  # Only their records are wanted.
    methods = "".join(signature(*each) for each in METHODS.items())
    types = "".join(f"  type {name} = {body};\n" for name, body in records.items())
    return f"{HEADING}declare namespace Facts {{\n{types}\n  interface Script {{\n{methods}  }}\n}}\n"


if __name__ == "__main__":
    FILE.write_text(declarations(), "utf-8")
