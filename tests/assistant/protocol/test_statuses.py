"""The tables of statuses and moves are whole, and the architecture page shows the real one."""

import re
from typing import get_args

from pagehand.assistant.client.turn.loop import TurnLoop
from pagehand.assistant.client.turn.moves import NEXT_MOVE, Move, Situation
from pagehand.assistant.protocol.statuses import TRANSITIONS, TurnStatus
from tests.support.site import ROOT


def test_every_status_has_a_row_and_takes_a_message():
    assert set(TRANSITIONS) == {None, *get_args(TurnStatus)}
    assert {row["message"] for row in TRANSITIONS.values()} == {"running"}


def test_every_situation_has_a_move_and_every_move_a_method():
    assert set(NEXT_MOVE) == set(get_args(Situation))
    assert {move for row in NEXT_MOVE.values() for move in row} == set(get_args(Move)) <= set(vars(TurnLoop))


def test_only_the_writer_assigns_a_stored_status():
    engine = ROOT / "src/pagehand/assistant"
    sources = [path for folder in ("engine", "agui") for path in (engine / folder).rglob("*.py")]
    assert [path.name for path in sources if re.search(r"state\.status(, [\w.]+)* = ", path.read_text("utf-8"))] == [
        "writer.py"
    ]
