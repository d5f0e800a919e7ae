"""What the user is told when a model request fails. These are our own words, since a provider's may quote a key."""

from pagehand.assistant.engine.replies.completion import RequestRefused
from pagehand.assistant.protocol.errors import ModelError
from pagehand.messages import N_, gettext
from pagehand.model import Failed, FailureCause

# OpenAI and Groq take no more. Anthropic does, so the count is blamed only once a request has been refused.
_COMMON_TOOL_LIMIT = 128
_LONGEST_REPEATED_WAIT_MS = 120_000

# A request's content can cause these. A firewall forbids some texts, and a gateway finds no model that reads images.
_MAY_BE_CONTENT = (None, "moderation", "forbidden", "unsendable")
_MAY_BE_FILES = ("not-found", "context-overflow")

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
    if status:
        # Translators: {failure} is a whole sentence, without its full stop.
        words = gettext("{failure} (HTTP {status}).", failure=words.rstrip(".。"), status=status)
    may_be_content = failure.cause in (*_MAY_BE_CONTENT, *_MAY_BE_FILES) and not failure.partial_text
    error = (RequestRefused if may_be_content and status not in (503, 529) else ModelError)(
        words,
        retryable=failure.cause not in _NEEDS_ANOTHER_MESSAGE,
        auto_retry=failure.retryable,
        retry_after_ms=failure.retry_after_ms,
    )
    if isinstance(error, RequestRefused):
        # llama.cpp answers 500 to content that it cannot read. Only a file is large enough to break a connection.
        error.only_files = failure.cause in _MAY_BE_FILES or (failure.retryable and status != 500)
    return error


def timeout_error(timeout_ms: int, saw_output: bool) -> ModelError:
    """A model that was writing would be paid to run out of time again, and a long wait is the user's to repeat."""
    message = gettext("The model gave no full answer within {seconds:g} seconds.", seconds=timeout_ms / 1000)
    return ModelError(message, auto_retry=not saw_output and timeout_ms <= _LONGEST_REPEATED_WAIT_MS)


def cut_prompt_notice(input_tokens: int) -> str:
    """What the user is told of a reply to a prompt that the server has cut."""
    return gettext(
        "The model's server read only {count:,} tokens of the request and dropped the rest, so this reply may be "
        "wrong. It needs a larger context window. With Ollama, set OLLAMA_CONTEXT_LENGTH.",
        count=input_tokens,
    )
