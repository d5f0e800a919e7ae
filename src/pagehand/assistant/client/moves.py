"""The rule: a tab chooses its next move from the table below, and from nothing else.

Each move ends by naming the situation that it leaves. A move acts on the turn only on the strength of what the backend
has just said, so a tab that was offline, asleep or in the back-forward cache reads the conversation before it acts.
Only the user starts a turn that has failed or was stopped, which is why no row here does.
"""

from typing import Literal, NamedTuple

#: A "driver" has asked something of the turn, or run one of its page calls. An "opener" opened the conversation, and
#: will drive its turn if that waits for a page. A "watcher" only learned that another tab has started a turn. It leaves
#: that turn to the other tab, whose page the user was looking at when they asked.
Role = Literal["driver", "opener", "watcher"]

Situation = Literal[
    "unread",  # The stored conversation may have changed.
    "failed",  # A request failed.
    "arrived",  # An action of this tab's last page loaded this page, and is waiting for its result.
    "owing",  # This tab knows something that the record lacks: a result, a stop or an undo.
    "page_changing",  # An action is taking the tab to another view or page.
    "running",  # A worker or another tab is at work on the turn.
    "call_offered",  # The turn waits for a page call.
    "action_missing",  # The turn waits for a page call, and this page does not have its action.
    "paused",  # The turn waits for a page to carry it on.
    "at_rest",  # The turn is over, or waits for the user.
]

#: Each is a method of `Drive`.
Move = Literal[
    "read",
    "recover",
    "answer_from_new_page",
    "deliver",
    "await_new_page",
    "follow",
    "perform",
    "await_action",
    "carry_on",
    "await_other_tab",
    "rest",
]


class _Row(NamedTuple):
    acting: Move
    watching: Move


NEXT_MOVE: dict[Situation, _Row] = {
    "unread": _Row("read", "read"),
    "failed": _Row("recover", "recover"),
    "arrived": _Row("answer_from_new_page", "answer_from_new_page"),
    "owing": _Row("deliver", "deliver"),
    "page_changing": _Row("await_new_page", "read"),
    "running": _Row("follow", "follow"),
    "call_offered": _Row("perform", "rest"),
    "action_missing": _Row("await_action", "rest"),
    "paused": _Row("carry_on", "await_other_tab"),
    "at_rest": _Row("rest", "rest"),
}


def next_move(situation: Situation, role: Role) -> Move:
    row = NEXT_MOVE[situation]
    return row.watching if role == "watcher" else row.acting
