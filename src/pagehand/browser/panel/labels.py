"""The panel's words, by the names that its `labels` option takes. Braces mark what is filled in."""

from collections.abc import Mapping

from pagehand.browser._ui import question
from pagehand.browser._ui.labels import fill
from pagehand.messages import N_, ngettext

LABELS = {
    **question.LABELS,
    "assistant": N_("Assistant"),
    "you": N_("You"),
    "conversation": N_("Conversation"),
    "empty_state": N_("Ask for something to be done on this page."),
    "suggestions": N_("Things to ask"),
    "placeholder": N_("Ask the assistant"),
    "shortcut": N_("Press these keys to come here from anywhere on the page, and again to go back."),
    # Translators: The Control key, as keyboards name it.
    "control_key": N_("Ctrl"),
    "send": N_("Send"),
    "send_later": N_("Send when this is done"),
    "queued": N_("Waiting to be sent"),
    # Translators: A button that returns a waiting message to the text field.
    "take_back": N_("Take back"),
    "stop": N_("Stop"),
    "pause": N_("Pause"),
    "try_first": N_("Try the first row"),
    "attach": N_("Attach a file"),
    "uploading": N_("uploading"),
    "remove_file": N_("Remove {name}"),
    "download_file": N_("Download {name}"),
    "file_refused": "{message}",
    "working": N_("Working"),
    "waits_elsewhere": N_("This step is waiting in another tab, or for another page."),
    "slow": N_("Still waiting for an answer."),
    # Translators: {message} is a whole sentence that says what failed.
    "retrying": N_("{message} Trying again (attempt {attempt})."),
    "earlier": N_("Show earlier messages"),
    "jump": N_("Jump to latest"),
    "incomplete": N_("This reply was cut short."),
    "refused": N_("The model declined to go on."),
    "reasoning": N_("Reasoning"),
    "copy": N_("Copy"),
    "copy_code": N_("Copy the code"),
    "rate_up": N_("Good reply"),
    "rate_down": N_("Bad reply"),
    "copied": N_("Copied"),
    "copy_failed": N_("Selected, for you to copy"),
    # Translators: Both are numbers, and nearly always large ones.
    "usage": N_("{input} tokens in, {output} out"),
    "new_conversation": N_("New conversation"),
    "history": N_("Past conversations"),
    "no_history": N_("There are no past conversations yet."),
    "search": N_("Search"),
    "no_match": N_("No conversation has those words."),
    "searching": N_("Searching the conversations…"),
    "search_failed": N_("Not all conversations could be searched."),
    "more_history": N_("Show more conversations"),
    "leave_warning": N_("This conversation is not finished. Leaving stops it."),
    "stay": N_("Stay"),
    "leave": N_("Leave anyway"),
    "give_reason": N_("Decline with a reason"),
    "reason": N_("What should the assistant know?"),
    "your_answer": N_("Your answer"),
    # Translators: A button, and so a verb.
    "answer": N_("Answer"),
    "skip": N_("Skip"),
    "rename": N_("Rename"),
    "new_title": N_("New title"),
    "save": N_("Save"),
    "delete": N_("Delete"),
    "confirm_delete": N_("Delete for good"),
    # Translators: A badge beside the name of a step.
    "step_running": N_("running"),
    "step_ok": N_("done"),
    "step_answered": N_("answered"),
    "step_declined": N_("declined"),
    "step_stopped": N_("stopped part way"),
    "step_stale": N_("skipped, as the page changed"),
    "step_failed": N_("failed"),
    "step_not_run": N_("not run"),
    "step_unknown": N_("outcome unknown"),
    "step_undone": N_("undone"),
    "step_skipped": N_("not answered"),
    "step_edited": N_("edited by you"),
    # Where a step did not run and its reason has words here, they take the place of `step_not_run`.
    "not_run_stopped": N_("not run, as you stopped it"),
    "not_run_superseded": N_("not run, as you wrote again"),
    "not_run_expired": N_("not run, as the question expired"),
    "not_run_skipped": N_("skipped, after an earlier step"),
    "not_run_invalid_args": N_("not run, as its values were not accepted"),
    "not_run_missing": N_("not run, as its target is not on this page"),
    "not_run_blocked": N_("not run, as the page did not allow it"),
    "not_run_forbidden": N_("not run, as you lack the permission"),
    "not_run_unsupported": N_("not possible here"),
    "not_run_truncated": N_("not run, as the reply was cut short"),
    "not_run_failed": N_("not run, after an error"),
    "not_run_interrupted": N_("not run, after an interruption"),
    "arguments": N_("Details"),
    "result": N_("Result"),
    "duration": N_("Duration"),
    "undo": N_("Undo"),
    # Unless a host words these three, the catalogue gives the plural that the language has for the count.
    "one_change": "",  # Such as "1 change"
    "changes": "",  # Such as "{count} changes"
    "undone": "",  # Such as "Undid {changes}."
    "undo_edited": N_("“{step}” was not undone, because it has been changed since."),
    "undo_skip": N_("Skip this step"),
    "undo_gone": N_("The rest cannot be undone, because that view was closed."),
    "undo_expired": N_("It is too late to undo the rest."),
    "undo_elsewhere": N_("“{step}” can only be undone on the page where it was done."),
    "undo_there": N_("Go to {route} to undo this."),
    "undo_failed": N_("A step could not be undone. Please check the page."),
    "undo_nothing": N_("There is nothing to undo."),
    "retry": N_("Retry"),
    "error": "{message}",
    "sign_in": N_("You are signed out. Sign in again, then carry on."),
    "budget": N_("The assistant reached its limit for this request. Send another message to go on."),
    "offline": N_("The assistant could not be reached. Check your connection and try again."),
    "crashed": N_("The assistant stopped working."),
    "reload": N_("Reload the page"),
    "load_failed": N_("The assistant could not be loaded."),
}


def count_changes(labels: Mapping[str, str], count: int) -> str:
    """The heading of the steps that Undo would reverse."""
    hosts = labels["one_change" if count == 1 else "changes"]
    return fill(hosts, count=count) or ngettext("{count} change", "{count} changes", count)


def say_undone(labels: Mapping[str, str], count: int) -> str:
    """The sentence that says how many steps Undo has reversed."""
    hosts = fill(labels["undone"], changes=count_changes(labels, count))
    return hosts or ngettext("Undid {count} change.", "Undid {count} changes.", count)
