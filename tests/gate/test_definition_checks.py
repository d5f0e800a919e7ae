"""An action and a tool are read from a function, and checked, in the same way."""

from functools import partial

import pytest

from pagehand.actions import action
from pagehand.assistant import tool


def rename(user_id: str, name: str = "Untitled") -> list:
    """Rename the project."""
    return [user_id, name]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"confirm_prompt": "Rename it?"}, "would run without asking"),
        ({"confirm_label": "Rename"}, "would run without asking"),
        ({"input_schema": {"type": "string"}}, "arguments are an object"),
        ({"input_schema": {"type": ["array", "null"]}}, "arguments are an object"),
        ({"label": 7}, "text or a function"),
        ({"preview": "rows"}, "preview must be a function"),
        ({"prepare": {}}, "prepare must be a function"),
        ({"description": ["Rename"]}, "description must be text"),
    ],
)
def test_what_is_refused_in_an_action_is_refused_in_a_tool(options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        action(rename, **options)
    with pytest.raises((TypeError, ValueError), match=f"Tool 'rename'.*{cause}"):
        tool(rename, approval_required=False, **options)


@pytest.mark.parametrize("decorator", [action, tool])
def test_a_partial_keeps_what_it_has_bound_from_the_model(decorator):
    made = decorator(partial(rename, user_id="ada"))
    assert (made.name, made.description) == ("rename", "Rename the project.")
    assert (list(made.input_schema["properties"]), made.input_schema["additionalProperties"]) == (["name"], False)
    assert made.run({"name": "Atlas"}, None) == ["ada", "Atlas"]


@pytest.mark.parametrize("decorator", [action, tool])
def test_misuse_is_named(decorator):
    class Nameless:
        def __call__(self): ...

    with pytest.raises(ValueError, match="needs a name"):
        decorator(Nameless())
    with pytest.raises(TypeError, match="takes its options by keyword"):
        decorator("rename")
