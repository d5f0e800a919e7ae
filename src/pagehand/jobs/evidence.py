"""What the page shows of how a row went.

A row is `failed` only where the site plainly has not taken it, since the model may then run it again. One that has
written, and shows neither its expected text nor a refusal, is `unknown`.
"""

from binascii import crc32

from pagehand.actions import ActionError
from pagehand.jobs import targets
from pagehand.jobs.ledger import Outcome
from pagehand.jobs.steps import Step
from pagehand.jobs.watch import Watch
from pagehand.jobs.work import Work
from pagehand.page.facts import Element, Text
from pagehand.page.reading.reader import read_lines
from pagehand.page.waiting import settled

_MOST_USUAL_TEXTS = 300


class Evidence:
    def __init__(self, work: Work, watch: Watch, steps: list[Step]) -> None:
        self._work, self._ledger, self._watch, self._steps = work, work.ledger, watch, steps
        self._dom = work.page.dom
        #: Where each expected text stood before the latest step. On a page that a step has loaded, all of it is new.
        self._before: dict[str, set[Text]] = {}
        #: What live regions have said since the latest step.
        self._said: list[str] = []

    def note_texts(self) -> None:
        """Call this just before a step, so that what an earlier row left on the page is not taken for its success."""
        self._dom.take_messages()
        self._said = []
        later = [step.value for step in self._steps[self._ledger.step :] if step.do == "expect"]
        self._before = {text: self._places_of(text) for text in later}

    def take_all_as_new(self) -> None:
        self._before = {}

    def has_appeared(self, text: str) -> bool:
        """A text that went and came back has appeared, and so has one that a live region has said again."""
        self._said += self._dom.take_messages()
        now, before = self._places_of(text), self._before.setdefault(text, set())
        before &= now
        wanted = " ".join(text.casefold().split())
        return bool(wanted) and (now != before or any(wanted in each.casefold() for each in self._said))

    async def note_usual_words(self) -> None:
        """Learn, from the first row, what the page says when nothing is wrong."""
        if self._ledger.counts()["done"] == 0 and not self._ledger.troubles:
            texts = map(_hash, await self._texts())
            self._ledger.usual_texts = [*dict.fromkeys([*texts, *self._ledger.usual_texts])][:_MOST_USUAL_TEXTS]

    def check_status(self) -> None:
        """Raise an ActionError if a step has loaded this page, and the server answered with an error."""
        if self._work.is_new_page and (status := self._work.stage.arrival.status) >= 400:
            raise ActionError(f"The page came with the status {status}")

    async def check_not_refused(self) -> None:
        """For a job that expects no text. Let the page settle, and raise an ActionError if it plainly objects."""
        await settled(self._dom, self._watch.signal)
        await self._watch.stay()
        await self._watch.finish()
        await self._watch.end()
        self.check_status()
        is_held_back = any(each.kind == "invalid" for each in self._watch.happenings)
        # A form may complain as it is filled, so its complaints count only once something has been sent.
        fields = self._fields_that_kept_their_values() if self._watch.writes or self._work.is_new_page else []
        if is_held_back or any(map(self._complaint, fields)):
            raise ActionError("The page has not accepted the form")

    async def verdict(self) -> tuple[Outcome, str]:
        """The outcome of a row that could not go on, and the page's own words."""
        await settled(self._dom, self._watch.signal)
        await self._watch.stay()
        await self._watch.end()
        fields = self._fields_that_kept_their_values()
        complaints = [f"{self._dom.describe(each).name} {text}" for each in fields if (text := self._complaint(each))]
        complaints += [f"{each.label} {each.text}" for each in self._watch.happenings if each.kind == "invalid"]
        alerts = [each.text for each in self._watch.happenings if each.kind == "alert"]
        said = [*self._said, *self._dom.take_messages()]
        usual = set(self._ledger.usual_texts)
        new = [text for text in await self._texts() if usual and _hash(text) not in usual]
        words: list[str] = []
        for text in [*complaints, *alerts, *said, *new]:
            words += [] if any(text in each for each in words) else [text.strip()]
        # Only once a row is done do we know that the expected text is the right one, so that other words say something.
        objects = bool(complaints or (words and self._ledger.counts()["done"]))
        is_refused = not self._ledger.is_writing or self._was_refused(is_form_back=bool(fields) and objects)
        return "failed" if is_refused else "unknown", " ".join(words)

    def _was_refused(self, *, is_form_back: bool) -> bool:
        statuses: list[object] = [write.status for write in self._watch.writes]
        if self._work.is_new_page:
            arrival = self._work.stage.arrival
            statuses.append((arrival.status or 200) if arrival.by == "navigate" else "unknown")
        if self._ledger.has_written:
            return False
        if statuses and all(status == "blocked" or status in range(400, 500) for status in statuses):
            return True
        # Many sites answer a refused form with 200, and show it again.
        return is_form_back and all(status == 200 for status in statuses)

    def _fields_that_kept_their_values(self) -> list[Element]:
        """The fields that the row filled, if all are still shown and hold its values, as they do in a refused form."""
        fields, controls = [], self._dom.controls()
        for position, value in self._ledger.values.items():
            step = self._steps[int(position)]
            found = (targets.by_ref(self._work.page, step) or targets.best(self._dom, controls, step))[0]
            if len(found) != 1 or self._dom.value(found[0]) != value:
                return []
            fields.append(found[0])
        return fields if any(self._ledger.values.values()) else []

    def _complaint(self, field: Element) -> str:
        return self._dom.field(field).complaint or ""

    def _places_of(self, text: str) -> set[Text]:
        return {(words, element) for words, element in self._dom.places_of(text)}

    async def _texts(self) -> list[str]:
        try:
            lines = await read_lines(self._work.page.look(), self._watch.signal)
        except ActionError:
            return []
        return [line.text for line in lines if line.text and not line.is_target and not line.head.startswith("row")][
            :_MOST_USUAL_TEXTS
        ]


def _hash(text: str) -> int:
    return crc32(text.encode())
