"""The rule: a tab chooses its next move from the table below, and from nothing else.

Each move ends by naming the situation that it leaves. A move acts on the turn only on the strength of what the backend
has just said, so a tab that was offline, asleep or in the back-forward cache reads the conversation before it acts.
Only the user starts a turn that has failed or was stopped, which is why no row here does.
"""

from typing import Literal

#: A "leader" has asked something of the turn, or run one of its page calls. An "opener" opened the conversation, and
#: will lead its turn if that waits for a page. A "watcher" only learned that another tab has started a turn. It leaves
#: that turn to the other tab, whose page the user was looking at when they asked.
Role = Literal["leader", "opener", "watcher"]

Situation = Literal[
    "unread",  # The stored conversation may have changed.
    "failed",  # A request failed.
    "arrived",  # An action of this tab's last page loaded this page, and is waiting for its result.
    "undelivered",  # This tab knows something that the record lacks: a result, a stop or an undo.
    "page_changing",  # An action is taking the tab to another view or page.
    "running",  # A worker or another tab is at work on the turn.
    "call_offered",  # The turn waits for a page call.
    "call_unfinished",  # A job has lost its page, and this page can go on with it.
    "action_missing",  # The turn waits for a page call, and this page does not have its action.
    "paused",  # The turn waits for a page to carry it on.
    "at_rest",  # The turn is over, or waits for the user.
]

#: Each move is a method of `TurnLoop`. A quiet one only looks for news.
QuietMove = Literal["read", "recover", "await_other_tab", "rest"]
Move = Literal[
    QuietMove, "answer_from_new_page", "deliver", "await_new_page", "follow", "perform", "await_action", "carry_on"
]

#: For each situation, the move of a leader or an opener, and that of a watcher.
NEXT_MOVE: dict[Situation, tuple[Move, Move]] = {
    "unread": ("read", "read"),
    "failed": ("recover", "recover"),
    "arrived": ("answer_from_new_page", "answer_from_new_page"),
    "undelivered": ("deliver", "deliver"),
    "page_changing": ("await_new_page", "read"),
    "running": ("follow", "follow"),
    "call_offered": ("perform", "rest"),
    "call_unfinished": ("perform", "perform"),
    "action_missing": ("await_action", "rest"),
    "paused": ("carry_on", "await_other_tab"),
    "at_rest": ("rest", "rest"),
}


def next_move(situation: Situation, role: Role) -> Move:
    acting, watching = NEXT_MOVE[situation]
    return watching if role == "watcher" else acting
