"""The rule: each row runs at most once. Before a row may write, the record's ledger says that it is writing.

Rows run in order, so the ledger needs only the present row, and those before it that did not end well. A row that
loses its page before it is writing starts again. One that loses it afterwards is unknown, and no job goes back to it.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from pagehand.actions import ActionError
from pagehand.messages import in_english

LEDGER_VERSION = 1
#: A job stops once this many rows have failed or are unknown.
MOST_TROUBLES = 200
_LONGEST_WORDS = 300
_ID = re.compile(r"\d+|[0-9a-f]{8,}|[0-9a-f]{8}-[0-9a-f-]{27}|(?=.*\d.*\d)[\w-]{4,}")

Outcome = Literal["done", "failed", "unknown", "not_run", "left_out"]


@dataclass(kw_only=True)
class Ledger:
    """All that a later page needs to go on with a job, but for its rows. It is stored as JSON."""

    version: int = LEDGER_VERSION
    title: str
    #: The steps that the user allowed, each as the fields of a `Step`.
    steps: list[Any]
    #: The query, and a hash of the rows that the user was shown.
    query: str | None
    digest: str
    total: int
    left_out: list[int]
    asks_after_first: bool
    #: By position, the rows that failed or are unknown: which of the two, what the page said, and what we saw.
    troubles: dict[str, list[str]] = field(default_factory=dict)
    #: What we saw of the last of those rows, if the user reads that in other words than the model does.
    cause_for_user: str = ""
    #: The kinds of write that the user's yes covers.
    write_kinds: list[str] = field(default_factory=list)
    #: Hashes of the texts that the page showed before the first row was saved, to tell a refusal's words from.
    usual_texts: list[int] = field(default_factory=list)
    #: The seconds that the rows so far have taken, without the waits for the user.
    seconds: float = 0

    #: The present row's position, its next step, and the address and the time at which it began.
    row: int = 0
    step: int = 0
    home: str = ""
    began_at: float = 0
    is_writing: bool = False
    #: Whether one of its steps has asked for the next page. Otherwise a new page means that the row has lost its own.
    is_carried: bool = False
    #: Whether it has taken a further step since it began to write, so that a refusal cannot be of the whole row.
    has_written: bool = False
    #: What each of its fields showed once it was filled, by the position of that step.
    values: dict[str, Any] = field(default_factory=dict)
    #: The positions of its steps whose files the page has uploaded. No later page gives those again.
    uploaded: list[int] = field(default_factory=list)
    restarts: int = 0
    #: The row before has failed or is unknown, and the user has yet to say whether to go on.
    awaits_skip: bool = False
    #: The page may not be as the rows before found it.
    is_untidy: bool = False

    @classmethod
    def read(cls, state: dict[str, Any]) -> "Ledger":
        if state.get("version") != LEDGER_VERSION:
            raise ActionError("A newer pagehand began this job. Check which rows were entered before you run any again")
        return cls(**state)

    @property
    def is_over(self) -> bool:
        return self.row >= self.total or len(self.troubles) >= MOST_TROUBLES

    def pass_left_out(self) -> None:
        left_out = set(self.left_out)
        while self.row in left_out:
            self.row += 1

    def end_row(self, outcome: Outcome, words: str = "", cause: str = "") -> None:
        """Write down how the present row ended, and turn to the next."""
        if outcome != "done":
            self.troubles[str(self.row)] = [outcome, words[:_LONGEST_WORDS], in_english(cause)[:_LONGEST_WORDS]]
            self.cause_for_user = "" if cause == in_english(cause) else cause[:_LONGEST_WORDS]
        self.row, self.step, self.restarts, self.values, self.uploaded = self.row + 1, 0, 0, {}, []
        self.is_writing = self.has_written = self.is_carried = False
        self.awaits_skip = self.is_untidy = outcome != "done"
        self.pass_left_out()

    def outcomes(self) -> list[tuple[Outcome, str]]:
        """What is true of each row if the job goes no further, with the page's words where it did not end well."""
        listed: list[Any] = [("done", "")] * self.row + [("not_run", "")] * (self.total - self.row)
        for position in self.left_out:
            listed[position] = "left_out", ""
        for key, (outcome, words, cause) in self.troubles.items():
            listed[int(key)] = outcome, f"{words} ({cause})" if words and cause else words or cause
        if self.is_writing:
            listed[self.row] = "unknown", ""
        return listed

    def counts(self) -> Counter[Outcome]:
        """As `outcomes` would give them, in a time that does not grow with the rows."""
        counts = Counter[Any](outcome for outcome, *_ in self.troubles.values())
        passed = sum(position < self.row for position in self.left_out)
        counts["done"] = self.row - passed - len(self.troubles)
        counts["unknown"] += self.is_writing
        counts["left_out"] = len(self.left_out)
        counts["not_run"] = self.total - counts.total()
        return counts

    def account(self) -> str:
        """For the model, in case no page ever finishes the job: the outcome of each row, by its number."""
        runs, first = [], 1
        for outcome, run in groupby(outcome for outcome, _ in self.outcomes()):
            last = first + len(list(run)) - 1
            runs.append(f"{first}{f'-{last}' if last > first else ''} {outcome}")
            first = last + 1
        return f"The rows of for_each, counted from 1: {', '.join(runs)}. Only an unknown row needs checking."


def kind_of_write(method: str, address: str, cells: Iterable[object]) -> str:
    """A write's method and address, with `*` for each part of its path that names a record, by an id or a cell."""
    parts, names = urlsplit(address), {_slug(str(cell)) for cell in cells} - {""}
    path = [
        "*" if _ID.fullmatch(part.lower()) or _slug(unquote(part)) in names else part for part in parts.path.split("/")
    ]
    return f"{method} {parts.netloc}{'/'.join(path)}"


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
