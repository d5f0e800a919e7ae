"""Which values each IFC type can hold. The table lists the members of `IfcValue` in IFC4 ADD2 TC1."""

import math
import sys
from importlib.resources import files
from typing import Any

from pagehand._shared.jsondata import decode

_TABLE: dict[str, dict[str, Any]] = decode(files(__package__).joinpath("ifc4_values.json").read_bytes().decode())
_BY_LOWERCASE = {name.lower(): name for name in _TABLE}
_WANTED = {"string": "a string", "boolean": "true or false", "integer": "a whole number", "number": "a number"}


def is_number(value: Any) -> bool:
    """Finite as a double. Comparing, unlike converting, is safe for any integer."""
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def checked_data_type(given: str, value: Any) -> str:
    """The type's name as the schema spells it. Raises ValueError unless the value fits, with no coercion."""
    name = _BY_LOWERCASE.get(given.lower()) if given.isascii() else None
    if name is None:
        raise ValueError(f"dataType {given!r} is not an IFC4 value type")
    rule = _TABLE[name]
    if rule["base"] not in _WANTED:
        raise ValueError(f"dataType {name} does not hold a single value")
    if not _fits(rule["base"], value):
        raise ValueError(f"{name} needs {_WANTED[rule['base']]}")
    if "above" in rule and value <= rule["above"]:
        raise ValueError(f"{name} must be above {rule['above']}")
    if "minimum" in rule and not rule["minimum"] <= value <= rule.get("maximum", math.inf):
        bounds = f"from {rule['minimum']} to {rule['maximum']}" if "maximum" in rule else f"at least {rule['minimum']}"
        raise ValueError(f"{name} must be {bounds}")
    if "maxLength" in rule and len(value) > rule["maxLength"]:
        raise ValueError(f"{name} holds at most {rule['maxLength']} characters")
    return name


def _fits(base: str, value: Any) -> bool:
    if base == "integer":
        # From 1e21 a JavaScript host would write an exponent, which a STEP integer cannot have.
        return is_number(value) and abs(float(value)) < 1e21 and value == int(value)
    return is_number(value) if base == "number" else isinstance(value, str if base == "string" else bool)
