"""Describes public names as data, and says how the present ones have broken such a description.

It uses the standard library only, since it also runs in a page and under the released package.
"""

import dataclasses
import dis
import inspect
import re
import typing
from importlib import import_module

Parameter = inspect.Parameter
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def signature_of(function):
    """As text without annotations or default values, such as `async (self, name, *, limit=...)`."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # Built-in exceptions have none.
        return None
    bare = [
        Parameter(each.name, each.kind, default=each.empty if each.default is each.empty else ...)
        for each in parameters
    ]
    prefix = "async " if inspect.iscoroutinefunction(function) else ""
    return prefix + str(inspect.Signature(bare)).replace("Ellipsis", "...")


def members_of(cls):
    """Each public method with its signature, and each public attribute with None."""
    members = {}
    for base in reversed(cls.__mro__):
        if not base.__module__.startswith("pagehand"):
            continue
        members |= dict.fromkeys([*inspect.get_annotations(base), *vars(base)])
        if inspect.isfunction(initialiser := vars(base).get("__init__")):
            steps = dis.get_instructions(initialiser)
            members |= dict.fromkeys(step.argval for step in steps if step.opname == "STORE_ATTR")
    return {
        name: signature_of(member) if _is_method(member := getattr(cls, name, None)) else None
        for name in sorted(members)
        if not name.startswith("_")
    }


def _is_method(member):
    return inspect.isfunction(member) or inspect.ismethod(member)


def describe(value):
    if inspect.isfunction(value):
        return {"signature": signature_of(value)}
    if not inspect.isclass(value) or typing.get_origin(value):
        return {}
    if getattr(value, "_is_protocol", False):
        return {"protocol": members_of(value)}
    return {"signature": signature_of(value), "members": members_of(value), "isData": dataclasses.is_dataclass(value)}


def describe_all(package, names):
    return {name: describe(getattr(import_module(package), name)) for name in names}


def as_documented(name, described, shown):
    """Keep of a class only the members that the code in the docs has `shown`, and its constructor if users call that."""
    if "members" not in described:
        return described
    words = set(re.findall(r"\w+", shown))
    members = {member: signature for member, signature in described["members"].items() if member in words}
    is_plain_data = described["isData"] and not re.search(r"\b_", described["signature"])
    is_made_by_users = is_plain_data or re.search(rf"\b{name}\(", shown)
    return {"signature": described["signature"] if is_made_by_users else None, "members": members}


def _parse(text):
    namespace = {}
    exec(f"def function{text.removeprefix('async ')}: ...", namespace)
    return inspect.signature(namespace["function"])


def refuses_a_call(released, present):
    """Whether some call that fits the released signature does not fit the present one, or means something else."""
    if released is None:
        return False
    if present is None or (present.startswith("async") and not released.startswith("async")):
        return True
    old, new = list(_parse(released).parameters.values()), _parse(present)
    positional = [each for each in old if each.kind in POSITIONAL]
    by_name = {each.name: None for each in old if each.kind in BY_NAME}
    only_positional = [None for each in old if each.kind is Parameter.POSITIONAL_ONLY]
    required = {each.name: None for each in old if each.kind in BY_NAME and each.default is each.empty}
    required_positional = [
        None for each in old if each.kind is Parameter.POSITIONAL_ONLY and each.default is each.empty
    ]
    try:
        new.bind(*only_positional, **by_name)
        new.bind(*required_positional, **required)
        places = new.bind_partial(*(each.name for each in positional)).arguments
    except TypeError:
        return True
    return any(places.get(each.name) != each.name for each in positional if each.kind in BY_NAME)


def _broken_members(name, released, present):
    for member, signature in released.items():
        if member not in present:
            yield f"{name}.{member} is gone"
        elif refuses_a_call(signature, present[member]):
            yield f"{name}.{member} was {signature} and is {present[member]}"


def broken_promises(name, released, value):
    """`released` is what `as_documented` gave for this name at the release."""
    present = describe(value)
    if "protocol" in released:
        # Users implement a protocol, so a new method or argument would break them as much as a lost one.
        if present.get("protocol") != released["protocol"]:
            yield f"the protocol {name} was {released['protocol']} and is {present.get('protocol')}"
        return
    if refuses_a_call(released.get("signature"), present.get("signature")):
        yield f"{name} was {released['signature']} and is {present.get('signature')}"
    yield from _broken_members(name, released.get("members", {}), present.get("members", {}))


def check_names(package, names):
    """Every way in which `package` has broken the recorded `names`, as sentences."""
    problems = []
    for name, released in names.items():
        if not hasattr(import_module(package), name):
            problems.append(f"{package}.{name} is gone")
            continue
        value = getattr(import_module(package), name)
        problems += broken_promises(f"{package}.{name}", released, value)
    return problems
