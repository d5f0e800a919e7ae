"""The rule: the model hears how every write ended, in its step's result or in the next one, on this page or the next.

What it has yet to hear is kept in the tab's storage from before the write leaves, since the page may end at any time.
"""

import logging
import time
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias
from urllib.parse import urlsplit

from pagehand._shared import jsondata
from pagehand._shared.write_status import has_failed
from pagehand.actions import ActionError
from pagehand.page.addresses import without_secrets
from pagehand.page.dom import Dom
from pagehand.page.facts import Request

logger = logging.getLogger("pagehand")

#: An HTTP status, or one of the words in `_MEANINGS`.
WriteStatus: TypeAlias = (
    int | Literal["held", "open", "sent", "blocked", "cancelled", "network error", "unknown", "unanswered"]
)

KEPT_VERSION = 1
MOST_LISTED = 20
_LONGEST_PATH = 200
#: A page that the browser asked for this soon after a form was let go is the answer to that form.
_ANSWER_SECONDS = 2
_MEANINGS: dict[WriteStatus, str] = {
    "held": "is waiting to be allowed",
    "open": "has had no answer yet. A later result will say how it ended, so do not repeat it",
    "sent": "was sent, and the browser shows no status for it. See from the page whether it worked",
    "blocked": "was not allowed, and was not sent",
    "cancelled": "was given up by the page itself. It may have arrived",
    "network error": "failed with a network error",
    "unknown": "had no answer when its page was left. It may have arrived",
    "unanswered": "was submitted, and this page is not its answer. It may have failed, or have been saved",
}
_TOO_LATE = "If it came too late for the user to be asked, take its step again, which will now wait for it."


@dataclass(eq=False, slots=True)
class Write:
    """A request that may change something, and what has become of it."""

    request: Request
    status: WriteStatus = "held"
    #: Whether its step's own result is still to come.
    is_of_open_step: bool = True
    #: When its status last changed, in seconds since 1970.
    changed_at: float = 0

    @property
    def method(self) -> str:
        return self.request.method

    @property
    def url(self) -> str:
        return self.request.url

    @property
    def path(self) -> str:
        """Without the query, and with the host if that is another site's."""
        parts = urlsplit(without_secrets(self.url))
        host = "" if self.request.is_same_origin else f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        return f"{host}{parts.path}"[:_LONGEST_PATH]

    @property
    def has_failed(self) -> bool:
        return has_failed(self.status)

    def to_json(self) -> dict[str, Any]:
        return {"method": self.method, "path": self.path, "status": self.status}


class WriteError(ActionError):
    """A step's write failed or was not allowed. `result` is what the step would otherwise have given."""

    def __init__(self, message: str, reason: str, result: dict[str, Any]) -> None:
        super().__init__(message, reason=reason)
        self.result = result


def sentence_on(row: dict[str, Any]) -> str:
    """What became of a write, from its row in `requests`."""
    status = row["status"]
    meaning = f"was answered with the status {status}" if isinstance(status, int) else _MEANINGS[status]
    return f"{row['method']} {row['path']} {meaning}."


def failures_among(writes: list[Write]) -> list[Write]:
    """A write that the page sent again after a failure, as it may with a new token, counts by its last try."""

    def was_retried(failed: Write, later: list[Write]) -> bool:
        same = [each for each in later if (each.method, each.url) == (failed.method, failed.url)]
        is_known = bool(failed.request.body) or failed.method == "DELETE"
        return is_known and any(each.request.body == failed.request.body and _worked(each) for each in same)

    return [each for place, each in enumerate(writes) if each.has_failed and not was_retried(each, writes[place + 1 :])]


def _worked(write: Write) -> bool:
    return isinstance(write.status, int) and write.status < 400


class Ledger:
    """The writes whose present status the model has not been told."""

    def __init__(self) -> None:
        self._untold: dict[Write, None] = {}
        self._unended: dict[Write, None] = {}
        self._from_last_page: list[dict[str, Any]] | None = None

    def note(self, dom: Dom, write: Write, status: WriteStatus) -> None:
        write.status, write.changed_at = status, time.time()
        self._untold[write] = self._unended[write] = None
        if status not in ("held", "open"):
            del self._unended[write]
        self._keep(dom)

    def take(self, dom: Dom, own: list[Write] | None = None) -> dict[str, Any]:
        """The `requests` of a result whose step made the writes `own`, and the `notes` that they need."""
        is_step, own = own is not None, own or []
        earlier = [write.to_json() | {"earlier": True} for write in self._untold if write not in own]
        # Only a read answers for the step that loaded this page.
        arrived = [row | {"earlier": True} if is_step else row for row in self._read_last_page(dom)]
        rows = [*arrived, *earlier, *(write.to_json() for write in own)]
        if not rows:
            return {}
        self._untold, self._from_last_page = {}, []
        self._keep(dom)
        notable = [row for row in rows if not isinstance(row["status"], int) or has_failed(row["status"])]
        notes = [
            f"From an earlier step: {sentence_on(row)}" if row.get("earlier") else sentence_on(row) for row in notable
        ]
        notes = [*dict.fromkeys(notes)][:MOST_LISTED]
        notes += [_TOO_LATE] if any(row["status"] == "blocked" for row in earlier) else []
        if len(rows) > MOST_LISTED:
            notes.append(f"Of {len(rows)} writes, {MOST_LISTED} are listed, and those that failed come first.")
            rows = sorted(rows, key=lambda row: not has_failed(row["status"]))[:MOST_LISTED]
        return {"requests": rows} | ({"notes": notes} if notes else {})

    def _keep(self, dom: Dom) -> None:
        rows = [row | {"earlier": True} for row in self._read_last_page(dom)]
        for write in self._unended | self._untold:
            more = {"at": write.changed_at, "isForm": write.request.kind == "form"}
            rows.append(write.to_json() | more | {"earlier": not write.is_of_open_step})
        dom.swap_kept(jsondata.encode({"version": KEPT_VERSION, "writes": rows}) if rows else "")

    def _read_last_page(self, dom: Dom) -> list[dict[str, Any]]:
        if self._from_last_page is None:
            self._from_last_page = []
            try:
                kept = jsondata.loads(text) if (text := dom.swap_kept("")) else {}
                if kept.get("version") == KEPT_VERSION:
                    self._from_last_page = [_as_it_ended(dom, row) for row in kept["writes"]]
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                logger.warning("What the last page had kept of its writes could not be read: %s", error)
        return self._from_last_page


def _as_it_ended(dom: Dom, row: dict[str, Any]) -> dict[str, Any]:
    """A write of the tab's last page, now that this page has come."""
    status = "blocked" if row["status"] == "held" else row["status"]
    if status == "open" and not row["isForm"]:
        status = "unknown"
    elif status == "open":
        arrival = dom.arrival()
        is_answer = arrival is not None and abs(arrival.asked_at - row["at"]) < _ANSWER_SECONDS
        status = (arrival.status or "sent") if arrival and is_answer else "unanswered"
    ended = {"method": row["method"], "path": row["path"], "status": status}
    sentence_on(ended)  # This raises for a status that we do not know.
    return ended | ({"earlier": True} if row.get("earlier") else {})
