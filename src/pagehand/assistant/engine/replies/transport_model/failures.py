"""What the user is told when a model request fails. These are our own words, since a provider's may quote a key."""

import re
from collections.abc import Sequence

from pagehand.assistant.protocol.attachments import Attachment
from pagehand.assistant.protocol.errors import ModelError
from pagehand.messages import N_, gettext
from pagehand.model import Failed, FailureCause

# OpenAI and Groq take no more. Anthropic does, so the count is blamed only once a request has been refused.
_COMMON_TOOL_LIMIT = 128
_LONGEST_REPEATED_WAIT_MS = 120_000

# Servers that lack a kind of input name it, or complain that a message's content is not a string.
_ABOUT_FILES = re.compile(r"image|pdf|document|\bfile|modal|vision|media|content.*\bstr(ing)?\b", re.IGNORECASE)

_WORDS: dict[FailureCause | None, str] = {
    "credentials": N_("The model's provider refused the key."),
    "forbidden": N_("The model's provider does not allow this request."),
    "moderation": N_("The provider's content filter stopped the request."),
    "not-found": N_("The model's provider does not know this model or address."),
    "quota": N_("The account with the model's provider has run out of credit or quota."),
    "rate-limit": N_("The model's provider is limiting requests."),
    "context-overflow": N_(
        "The message and the page are too long for the model, even with the conversation shortened."
    ),
    "output-limit": N_("The model cannot write as many tokens as it was allowed."),
    "malformed-call": N_("The model wrote a tool call that its provider could not accept."),
    "unsendable": N_("The request to the model could not be written."),
}
# With these causes the message itself is at fault, so Retry cannot help. The host can mend all the others.
_NEEDS_ANOTHER_MESSAGE = ("moderation", "context-overflow")


def failure_error(failure: Failed, tool_count: int) -> ModelError:
    """The error for a failed request. It is sent again by itself only if the provider may soon answer otherwise."""
    status = failure.status
    if failure.cause in _WORDS:
        words = gettext(_WORDS[failure.cause])
    elif status in (400, 422) and tool_count > _COMMON_TOOL_LIMIT:
        words = gettext("The model's provider refused a request with {count} tools and page actions.", count=tool_count)
        words += " " + gettext("Many providers take at most {limit}.", limit=_COMMON_TOOL_LIMIT)
    elif not status:
        words = gettext("The model's provider was not reached, or its reply broke off.")
    elif status >= 500:
        words = gettext("The model's provider failed.")
    else:
        words = gettext("The model's provider refused the request.")
    return ModelError(
        f"{words.removesuffix('.')} (HTTP {status})." if status else words,
        retryable=failure.cause not in _NEEDS_ANOTHER_MESSAGE,
        auto_retry=failure.retryable,
        retry_after_ms=failure.retry_after_ms,
    )


def timeout_error(timeout_ms: int, saw_output: bool) -> ModelError:
    """A model that was writing would be paid to run out of time again, and a long wait is the user's to repeat."""
    message = gettext("The model gave no full answer within {seconds:g} seconds.", seconds=timeout_ms / 1000)
    return ModelError(message, auto_retry=not saw_output and timeout_ms <= _LONGEST_REPEATED_WAIT_MS)


def is_about_files(failure: Failed) -> bool:
    """Whether the provider seems to have refused an image or a PDF, if the request held any."""
    may_be = failure.cause == "unsendable" or (
        failure.cause in (None, "not-found") and failure.status in (400, 404, 415, 422, 500)
    )
    return may_be and not failure.partial_text and bool(_ABOUT_FILES.search(re.sub(r"\S+://\S+", "", failure.message)))


def unreadable_error(files: Sequence[Attachment]) -> ModelError:
    """The error for a message whose files the model cannot read."""
    names = ", ".join(f"“{file.name}”" for file in files)
    return ModelError(
        gettext("The model could not read {names}. You can go on without, or attach it in another form.", names=names),
        retryable=False,
    )
