"""Turns what a provider says went wrong into a `TransportError` that names the cause and quotes no key."""

import re
import time
from collections.abc import Iterable, Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

from pagehand._shared import jsondata
from pagehand.model.outcomes import CAUSE_BY_STATUS, FailureCause, TransportError
from pagehand.model.usage import as_count

_MAX_DETAIL = 400
_MAX_SEARCHED = 4000
_DELAY = re.compile(r"[0-9]{1,9}(\.[0-9]+)?")

# Providers use one status for several causes, so an error's code and words are read first. The first match counts.
_CAUSE_BY_WORDS: dict[FailureCause, str] = {
    "malformed-call": r"tool_use_failed|output_parse_failed",
    "quota": (
        r"insufficient_quota|billing_(error|hard_limit)|credit_balance_exhausted|credit balance is too low"
        r"|(spend|usage)_limit_(exceeded|reached)|specified .*api usage limits|exceeded_current_quota"
        r"|insufficient (balance|credits)"
    ),
    "credentials": r"authentication_error|invalid_api_key|api key not valid|api key expired",
    "moderation": r"content_filter|content_policy|content management policy|moderation|was flagged",
    "stale-reasoning": (
        r"bound to a different conversation|invalid .signature. in .thinking|invalid_encrypted_content"
        r"|provided without its required|corrupted thought signature"
    ),
    "context-overflow": (
        r"context_length_exceeded|maximum context length|max context length|reduce the length of the messages"
        r"|exceeds? (the )?(available )?context|prompt.(is.)?too.long|input is too long|input token count"
        r"|maximum prompt length|request_too_large|string_above_max_length"
    ),
    "output-limit": (
        r"max_?(completion_|output_?)?tokens\W.*(too large|at most|less than|maximum|valid range|supported range)"
    ),
    "not-found": r"model_not_found|not_found_error|invalid_model",
    "forbidden": r"permission_error",
}
# An error inside a stream has no status. With one of these codes, or one about an image, it would come again.
_LASTING_CODES = ("invalid_request_error", "invalid_prompt", "bio_policy", "misalignment_policy_violation")


class ReportedError(Exception):
    """What a provider said went wrong. It may quote the key, so it goes no further than `explain`."""

    def __init__(self, error: object, status: int | None = None, headers: Mapping[str, str] | None = None) -> None:
        fields = error if isinstance(error, dict) else {"message": error}
        self.http_status, self.headers = status, headers or {}
        self.retry_after_ms = retry_after_ms(self.headers)
        # Gateways report the status of a failed stream as its code.
        code = as_count(fields.get("code"), minimum=400)
        self.status = status or (code if code and code < 600 else None)
        self.codes = [value for name in ("type", "code") if isinstance(value := fields.get(name), str)]
        if isinstance(details := fields.get("details"), dict) and isinstance(details.get("error_code"), str):
            self.codes.append(details["error_code"])
        # Mistral and other servers built on FastAPI give a list of faults in place of a sentence.
        message = fields.get("message") or fields.get("detail") or ""
        self.detail = (message if isinstance(message, str) else jsondata.encode(message)).strip()
        # OpenRouter says only "Provider returned error". That provider's own answer is here, as text or as an object.
        metadata = fields.get("metadata")
        if raw := isinstance(metadata, dict) and metadata.get("raw"):
            inner = error_in(text := raw if isinstance(raw, str) else jsondata.encode(raw))
            upstream = ReportedError({**inner, "metadata": None} if isinstance(inner, dict) else inner)
            self.codes += upstream.codes
            self.detail = ": ".join(filter(None, (self.detail, upstream.detail or (text if inner else ""))))

    def says(self, pattern: str) -> bool:
        """Whether the error's codes or words match a lowercase regular expression."""
        return bool(re.search(pattern, " ".join([*self.codes, self.detail])[:_MAX_SEARCHED].lower()))

    @property
    def cause(self) -> FailureCause | None:
        """Why the request failed, if the provider's words or its status tell."""
        named = next((cause for cause, pattern in _CAUSE_BY_WORDS.items() if self.says(pattern)), None)
        if self.status in (401, 429) and named != "quota":
            return CAUSE_BY_STATUS[self.status]  # Advice in such a message, to send less for example, is no cause.
        return named or CAUSE_BY_STATUS.get(self.status)

    @property
    def retryable(self) -> bool:
        """Whether the same request could succeed a little later."""
        if (advice := self.headers.get("x-should-retry")) in ("true", "false"):
            return advice == "true"
        if cause := self.cause:
            return cause in ("rate-limit", "malformed-call")
        if self.status is None:
            return not any(code in _LASTING_CODES or "image" in code for code in self.codes)
        return self.status in (408, 409) or self.status >= 500

    def explain(self, address: str, secrets: "Secrets") -> TransportError:
        """The error to raise and to log: the address, the status and the provider's words, without any secret."""
        cause = self.cause
        outcome = f"answered HTTP {self.http_status}" if self.http_status else "reported an error"
        parts = [f"The provider at {secrets.hide(address)} {outcome}"]
        if cause == "credentials":
            parts.append("the credentials were not accepted")
        if detail := secrets.hide_fragments(self.detail or " ".join(self.codes)):
            parts.append(detail[:_MAX_DETAIL])
        return TransportError(
            ": ".join(parts),
            retryable=self.retryable,
            status=self.status,
            retry_after_ms=self.retry_after_ms,
            cause=cause,
        )


def retry_after_ms(headers: Mapping[str, str]) -> int | None:
    """How long the server asked us to wait, whether it gave milliseconds, seconds or a date."""
    for name, unit in (("retry-after-ms", 1), ("retry-after", 1000)):
        if _DELAY.fullmatch(value := headers.get(name, "").strip()):
            return round(float(value) * unit)
    try:
        due = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return max(0, round((due.replace(tzinfo=due.tzinfo or UTC).timestamp() - time.time()) * 1000))


def error_in(text: str) -> object:
    """The error object in a response's body, or the text itself if that is neither JSON nor a web page."""
    try:
        body = jsondata.loads(text)
    except jsondata.JsonError:
        return None if text.lstrip().startswith("<") else text
    body = body[0] if isinstance(body, list) and body else body  # Gemini wraps it in a list.
    if not isinstance(body, dict):
        return body
    # Some servers put only the status's name under `error`, and the cause beside it.
    return body if "message" in body and not isinstance(body.get("error"), dict) else body.get("error") or body


class Secrets:
    """The key and login tokens of a request, which no error or receipt may quote."""

    def __init__(self, api_key: str, other_values: Iterable[str] = ()) -> None:
        # Any added header may be a login token. Its short words ("Bearer", "true") are not worth hiding.
        words = {word for value in other_values for word in value.split() if len(word) >= 8}
        self._texts = sorted(filter(None, {api_key, *words}), key=len, reverse=True)

    def hide(self, text: str) -> str:
        """Replace each whole secret."""
        for secret in self._texts:
            text = text.replace(secret, "[hidden]")
        return text

    def hide_fragments(self, text: str) -> str:
        """Also replace each word that holds part of a secret, since providers quote a key's start or end."""
        words = self.hide(text)[:_MAX_SEARCHED].split()
        return " ".join("[hidden]" if self._gives_away(word) else word for word in words)

    def _gives_away(self, word: str) -> bool:
        # A proxy adds a key that we never see, so whatever looks like a key or a masked key goes too.
        if re.search(r"\*\*\*|\w(\.\.\.|…)\w|\b(sk-|gsk_|AIza)", word):
            return True
        runs = [word[start : start + 8] for start in range(len(word) - 7)]
        return any(
            secret[:5] in word or secret[-4:] in word or any(run in secret for run in runs)
            for secret in self._texts
            if len(secret) >= 8
        )
