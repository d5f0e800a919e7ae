"""Carries a turn on from a page, through a `Backend`. It never imports the engine, which may be on another machine.

The rule: each piece of state has one owner, and only that owner's methods change it. Each part uses only those below.

    controller.py   what a host calls
    state.py        what a host reads, which is a view of the owners below
    turn/           what this tab does: the user's commands, the loop that follows each, page calls, and undo
    conversation/   what this tab knows: the transcript, the outbox, the files and the error on show
    page/           where it all runs: the browser's tab, and the page's actions
"""

from pagehand.assistant.client.controller import AssistantController
from pagehand.assistant.client.items import LaterCall, Question, Step
from pagehand.assistant.client.page.asking import ASK_USER
from pagehand.assistant.client.page.tab import Tab
from pagehand.assistant.client.server_backend import ServerBackend
from pagehand.assistant.client.state import AssistantState, has_begun

__all__ = [
    "ASK_USER",
    "AssistantController",
    "AssistantState",
    "LaterCall",
    "Question",
    "ServerBackend",
    "Step",
    "Tab",
    "has_begun",
]
