import inspect

import pytest

from pagehand.assistant import LocalBackend, run_agent_loop, run_assistant_turn
from pagehand.server import create_app

LOCAL = {"context": None, "storage": None}
TURN = {**LOCAL, "conversation_id": "c", "input": "Hello"}


@pytest.mark.parametrize(
    ("entry", "arguments"),
    [
        (run_assistant_turn, TURN),
        (run_agent_loop, TURN),
        (LocalBackend, LOCAL),
        (create_app, {"authenticate": None, "app_key": "app", "system_prompt": "Help."}),
    ],
)
@pytest.mark.parametrize("option", ["max_iteration", "toolset"])
async def test_an_unknown_option_is_named_with_the_known_limits(entry, arguments, option):
    async def call():
        result = entry(**arguments, model=None, **{option: 3})
        if inspect.isawaitable(result):
            await result

    with pytest.raises(TypeError, match=f"Unknown option '{option}'.*max_iterations"):
        await call()
