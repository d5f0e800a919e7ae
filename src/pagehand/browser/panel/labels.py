"""Every word that the panel shows. Braces mark what is filled in."""

import re
from collections.abc import Mapping

from pagehand.browser._ui import question

LABELS = {
    **question.LABELS,
    "assistant": "Assistant",
    "you": "You",
    "conversation": "Conversation",
    "empty_state": "Ask for something to be done on this page.",
    "suggestions": "Things to ask",
    "placeholder": "Ask the assistant",
    "send": "Send",
    "send_later": "Send when this is done",
    "queued": "Waiting to be sent",
    "take_back": "Take back",
    "stop": "Stop",
    "working": "Working",
    "slow": "Still waiting for an answer.",
    "retrying": "{message} Trying again (attempt {attempt}).",
    "earlier": "Show earlier messages",
    "jump": "Jump to latest",
    "incomplete": "This reply was cut short.",
    "refused": "The model declined to go on.",
    "reasoning": "Reasoning",
    "copy": "Copy",
    "copy_code": "Copy the code",
    "rate_up": "Good reply",
    "rate_down": "Bad reply",
    "copied": "Copied",
    "copy_failed": "Selected, for you to copy",
    "usage": "{input} tokens in, {output} out",
    "new_conversation": "New conversation",
    "history": "Past conversations",
    "no_history": "There are no past conversations yet.",
    "search": "Search",
    "no_match": "No conversation has that in its title.",
    "leave_warning": "This conversation is not finished. Leaving stops it.",
    "stay": "Stay",
    "leave": "Leave anyway",
    "give_reason": "Decline with a reason",
    "reason": "What should the assistant know?",
    "edit": "Edit",
    "review": "Review the change",
    "your_answer": "Your answer",
    "answer": "Answer",
    "skip": "Skip",
    "rename": "Rename",
    "new_title": "New title",
    "save": "Save",
    "back": "Back",
    "delete": "Delete",
    "confirm_delete": "Delete for good",
    "step_running": "running",
    "step_ok": "done",
    "step_answered": "answered",
    "step_declined": "declined",
    "step_stopped": "stopped part way",
    "step_stale": "skipped, as the page changed",
    "step_failed": "failed",
    "step_not_run": "not run",
    "step_unknown": "outcome unknown",
    "step_undone": "undone",
    # Where a step did not run and its reason has words here, they take the place of `step_not_run`.
    "not_run_stopped": "not run, as you stopped it",
    "not_run_superseded": "not run, as you wrote again",
    "not_run_expired": "not run, as the question expired",
    "not_run_skipped": "skipped, after an earlier step",
    "not_run_invalid_args": "not run, as the assistant got it wrong",
    "not_run_unsupported": "not possible here",
    "not_run_truncated": "not run, as the reply was cut short",
    "not_run_failed": "not run, after an error",
    "not_run_interrupted": "not run, after an interruption",
    "arguments": "Arguments",
    "result": "Result",
    "duration": "Duration",
    "undo": "Undo",
    "one_change": "1 change",
    "changes": "{count} changes",
    "undone": "Undid {changes}.",
    "undo_edited": "“{step}” was not undone, because it has been changed since.",
    "undo_gone": "The rest cannot be undone, because that view was closed.",
    "undo_expired": "It is too late to undo the rest.",
    "undo_elsewhere": "“{step}” can only be undone on the page where it was done.",
    "undo_there": "Go to {route} to undo this.",
    "undo_failed": "A step could not be undone. Please check the page.",
    "undo_nothing": "There is nothing to undo.",
    "retry": "Retry",
    "error": "{message}",
    "sign_in": "You are signed out. Sign in again, then carry on.",
    "budget": "The assistant reached its limit for this request. Send another message to go on.",
    "offline": "The assistant could not be reached. Check your connection and try again.",
    "crashed": "The assistant stopped working.",
    "reload": "Reload the page",
    "load_failed": "",  # The loader shows it, and has its own default, since Python is what failed to load.
}


def fill(template: str, **values: str) -> str:
    """Put values in a label's braces. Unknown braces stay as they are, so a host's label cannot raise."""
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template)


def count_changes(labels: Mapping[str, str], count: int) -> str:
    """Such as "1 change" or "3 changes"."""
    return fill(labels["one_change" if count == 1 else "changes"], count=str(count))
