"""Takes the steps of one row at the page's own pace. Each waits for its control, and for no fixed time."""

import math
import time
from contextlib import suppress
from itertools import count

from pagehand._shared.abort import AbortSignal
from pagehand._shared.ids import new_id
from pagehand.actions import ActionError, ConfirmRequest
from pagehand.actions.calls.lasting import take_undo
from pagehand.jobs import acts, card, targets
from pagehand.jobs.evidence import Evidence
from pagehand.jobs.ledger import Outcome
from pagehand.jobs.steps import SELF_CHECKING, Step
from pagehand.jobs.watch import TARGET_SECONDS, Watch
from pagehand.jobs.work import Work
from pagehand.messages import gettext, in_place_of
from pagehand.page.addresses import without_secrets
from pagehand.page.facts import Control, Element, Named, Value
from pagehand.page.fill.entry import Entry
from pagehand.page.fill.filling import Filling
from pagehand.page.gestures import Gesture
from pagehand.page.pointing import point
from pagehand.page.refusals import check_uncovered, quoted
from pagehand.page.steps import ActionName
from pagehand.page.waiting import QUIET_SECONDS

#: How long the expected text may take, once the page waits for no request.
EXPECT_SECONDS = 4
_TIDYING_SECONDS = 1
_LONGEST_LOAD_SECONDS = 60


class Row:
    """The ledger's present row, from its present step."""

    def __init__(self, work: Work) -> None:
        self._work, self._ledger, self._dom = work, work.ledger, work.page.dom
        cells = work.rows.at(work.ledger.row)
        self._steps = [step.for_row(cells) for step in work.steps]
        self._watch = Watch(work, cells)
        self._evidence = Evidence(work, self._watch, self._steps)
        self._listed_at, self._listed = -math.inf, list[Named]()
        self._clickable_texts: list[Named] = []
        self._filling: Filling | None = None
        self._filled: list[tuple[Step, Entry]] = []
        self._can_be_undone = not any(step.do in ("open", "click", "press", "drag") for step in self._steps)
        #: The step that is taken to save the row, even if no request of it can be seen.
        self._last_act = max((n for n, step in enumerate(self._steps) if step.do in ("click", "press")), default=None)

    async def run(self) -> tuple[Outcome, str, str]:
        """The outcome, the page's words and ours. Raises `RowLost`, or `Aborted` if stopped before it writes."""
        ledger, step = self._ledger, self._steps[min(self._ledger.step, len(self._steps) - 1)]
        try:
            if ledger.step == 0:
                await self._begin()
            elif ledger.step == len(self._steps) and self._steps[-1].do in SELF_CHECKING:
                raise ActionError("Another page loaded before the last step could be checked")
            while ledger.step < len(self._steps):
                await self._watch.stay()
                if not ledger.is_writing:
                    self._work.check_wanted()  # A row that has begun to write is finished, so that its end is known.
                step = self._steps[ledger.step]
                ledger.has_written |= ledger.is_writing and step.do != "expect"
                await getattr(self, f"_{step.do}")(step)
            await self._check_fields()
            await self._watch.finish()
            if self._steps[-1].do in ("open", "click", "press"):
                await self._evidence.check_not_refused()
            return "done", "", ""
        except _Refused as refusal:
            return "failed", str(refusal), ""
        except ActionError as error:
            where = gettext("It went wrong at this step: {step}.", step=card.step_words(step))
            return *await self._evidence.verdict(), in_place_of(str(error), where)
        finally:
            await self._watch.end()

    async def _begin(self) -> None:
        """A row that went wrong may have left a dialog open, or the tab elsewhere. The next must begin as it did."""
        ledger, first = self._ledger, self._steps[0]
        if ledger.is_untidy and first.target and first.do not in SELF_CHECKING:
            is_home = not ledger.home or ledger.home == self._dom.status().url
            if not (is_home and await self._can_clear_way(first)) and ledger.home:
                ledger.is_untidy = False
                await self._load(ledger.home)
        ledger.home, ledger.began_at = self._dom.status().url, ledger.began_at or time.time()
        self._work.is_new_page &= not ledger.is_untidy
        ledger.is_untidy = False
        self._evidence.note_texts()

    async def _can_clear_way(self, first: Step) -> bool:
        for is_last_try in (False, True):
            with suppress(ActionError):
                await self._find(first, _TIDYING_SECONDS)
                return True
            if not is_last_try and (in_dialog := [each for each in self._dom.controls() if each.is_in_dialog]):
                await self._watch.begin(in_dialog[0].element)
                self._dom.send(in_dialog[0].element, "press_key", "Escape")
        return False

    async def _open(self, step: Step) -> None:
        await self._check_fields()
        await self._watch.finish()
        address = self._work.stage.resolve(step.value) or ""
        self._advance()
        # A form that saves and offers an empty one has loaded this very page already.
        if self._work.is_new_page and address == self._dom.status().url:
            self._evidence.take_all_as_new()
        else:
            await self._load(address)

    async def _load(self, address: str) -> None:
        self._ledger.values = {}
        self._work.keep()
        self._work.stage.open(address)
        if self._dom.navigation(time.monotonic()) == "under way":
            await self._watch.until(lambda: False, _LONGEST_LOAD_SECONDS)
            raise ActionError(f"{quoted(without_secrets(address))} did not load")

    async def _fill(self, step: Step) -> None:
        if self._ledger.step in self._ledger.uploaded:
            self._advance()
            return
        if self._filling is None:
            await self._watch.wait_for_requests()
        entry = Entry(self._dom, await self._find(step), step.value)
        await entry.find_files(self._work.page)
        if entry.way and not entry.place.follow():
            raise ActionError(f"{quoted(entry.control.name)} changed while its file was fetched")
        await self._ask_if_marked(step, "fill_fields", entry.control, entry.overwrites_typing)
        if self._filling is None:
            await self._watch.begin(entry.element)
            # Once a row has gone through, we know that these fields take their values at once.
            is_hurried = self._ledger.counts()["done"] > 0
            self._filling = Filling(
                self._work.page, _FillContext(self._work, self._watch.signal), is_hurried=is_hurried
            )
        self._work.is_new_page = False
        self._filled.append((step, entry))
        self._watch.gave_files += [self._ledger.step] if entry.way and step.value else []
        try:
            shown = await self._filling.set(entry)
        except ActionError as error:
            raise ActionError(f"{quoted(entry.control.name)} was not set. {error}") from None
        if not entry.way:  # A refused form comes back with its values, and without its files.
            self._ledger.values[str(self._ledger.step)] = shown
        self._advance()

    async def _check_fields(self) -> None:
        """Before anything may save the fields, let the page take them in, and see that each has kept its value."""
        filling, filled, self._filling, self._filled = self._filling, self._filled, None, []
        if filling is None:
            return
        await self._watch.wait_for_timers()
        problems = filling.read_back()
        if self._can_be_undone:
            filling.record_undo()
        controls = self._controls()
        for step, entry in filled:
            # A dialog that opened late may have a field of the same name as the one that was filled behind it.
            found = [entry.element] if "ref" in step.target else targets.best(self._dom, controls, step)[0]
            # An uploader that has taken its file may draw itself anew, ready for the next.
            is_replaced = entry.way and not self._dom.inspect(entry.element).is_in_scope
            if entry in problems or (found and entry.element not in found and not is_replaced):
                cause = problems.get(entry, "Another field has since taken its place.")
                raise ActionError(f"{quoted(entry.control.name)} was not set. {cause}")

    async def _click(self, step: Step) -> None:
        ledger, detail = self._ledger, step.value or "click"
        await self._watch.wait_for_requests()
        if self._filling:
            await self._watch.wait_for_timers()
        gesture = Gesture(self._dom, element := await self._find(step), detail)
        leaves = gesture.control.form if gesture.submits else gesture.control.link
        if leaves and not leaves.is_same_origin and leaves.url.startswith("http"):
            raise ActionError(f"{quoted(gesture.control.name)} leads to another site: {without_secrets(leaves.url)}")
        await self._ask_if_marked(step, "click" if detail == "click" else "press_key", gesture.control)
        await self._evidence.note_usual_words()
        was_writing = ledger.is_writing
        if ledger.step == self._last_act:
            await self._watch.announce_write()
        try:
            await self._check_fields()
            await self._watch.begin(element)
            # Nothing is awaited from here to the events, so what these checks find still holds when they are sent.
            has_changed = Gesture(self._dom, element, detail).control.identity != gesture.control.identity
            # A menu that is still opening changes its words, and yet has the one control that the step names.
            if has_changed and self._look_for(step, is_again=True)[0] != [element]:
                raise ActionError(f"{quoted(gesture.control.name)} changed just before it was pressed")
            check_uncovered(self._dom, element)
        except ActionError:
            ledger.is_writing = was_writing or bool(self._watch.writes)
            raise
        self._work.ctx.feedback.highlight(self._dom.node(self._dom.inspect(element).face))
        self._work.is_new_page = False
        self._advance()
        self._evidence.note_texts()
        self._dom.send(element, "click" if detail == "click" else "press_key", detail)

    _press = _click

    async def _self_checking(self, step: Step) -> None:
        await self._check_fields()
        await self._watch.wait_for_requests()
        act = (acts.Drag if step.do == "drag" else acts.SetCell)(self._work, self._watch, step)
        if (control := await act.plan()) is None:
            return self._advance()
        await self._ask_if_marked(step, act.action, control, detail=act.detail)
        was_writing = self._ledger.is_writing
        await self._watch.announce_write()
        try:
            self._work.ctx.feedback.highlight(self._dom.node(await act.look_again()))
            self._work.is_new_page = False
            self._advance()
            self._evidence.note_texts()
            await act.do(_FillContext(self._work, self._watch.signal) if self._can_be_undone else None)
        except ActionError:
            self._ledger.is_writing = was_writing or bool(self._watch.writes) or act.has_changed
            raise

    _drag = _cell = _self_checking

    async def _point(self, step: Step) -> None:
        await point(self._work.page, await self._find(step, may_be_disabled=True), step.value)
        self._advance()

    async def _expect(self, step: Step) -> None:
        await self._check_fields()
        watch, work = self._watch, self._work
        self._evidence.check_status()
        has_appeared = await watch.until(
            lambda: watch.refusals or self._evidence.has_appeared(step.value), EXPECT_SECONDS
        )
        # A page may show success before its server has answered, or even been asked.
        if has_appeared and self._ledger.is_writing and self._ledger.write_kinds and not work.is_new_page:
            await watch.until(lambda: watch.writes, _TIDYING_SECONDS)
        await watch.finish()
        if not has_appeared:
            raise ActionError(f"{quoted(step.value)} did not newly appear")
        self._advance()

    async def _call(self, step: Step) -> None:
        await self._check_fields()
        await self._watch.finish()
        await self._watch.end()
        was_writing, call_id = self._ledger.is_writing, new_id("call_")
        await self._watch.announce_write()
        self._advance()
        self._evidence.note_texts()
        runtime, ctx = self._work.call.runtime, self._work.ctx
        response = await runtime.execute(
            call_id=call_id, name=step.name, args=step.value, confirm=self._confirm_call, grants=False
        )
        for reversal in take_undo(runtime, call_id):
            ctx.on_undo(reversal.undo, is_current=reversal.is_current)
        if response.status == "ok":
            return
        words = response.detail or response.message or ""
        if not was_writing and (not response.ran or response.status == "failed"):
            raise _Refused(words)
        raise ActionError(words)

    async def _confirm_call(self, request: ConfirmRequest) -> bool:
        """The job's yes covers the call, and nothing that the action goes on to ask."""
        return not request.running or await self._work.ask(request.prompt, gettext("Allow"), gettext("Don't allow"))

    async def _find(self, step: Step, seconds: float = TARGET_SECONDS, *, may_be_disabled: bool = False) -> Element:
        dom, found, looks = self._work.page.look(), list[Element](), count()

        def is_ready() -> bool:
            found[:], is_whole = self._look_for(step, is_again=next(looks) > 0)
            # The control that has the whole name may yet come, so a part will do only on a page at rest.
            if len(found) != 1 or not (is_whole or self._is_at_rest()):
                return False
            if (obstacle := dom.obstacle(found[0])) and obstacle.may_be_suggestions and (focus := dom.status().focus):
                dom.send(focus, "blur")
            return not obstacle and (may_be_disabled or not dom.inspect(found[0]).is_disabled)

        def may_be_text() -> bool:
            return not found and step.do != "fill" and self._is_at_rest()

        self._clickable_texts = []
        # Only a whole outline shows the texts that can be clicked. That is slow, so it waits for a page at rest.
        is_found = await self._watch.until(lambda: is_ready() or may_be_text(), seconds)
        if is_found and not found:
            self._clickable_texts = await targets.clickable_texts(dom, self._watch.signal)
            is_found = await self._watch.until(is_ready, seconds)
        if not is_found:
            if len(found) != 1:
                raise ActionError(targets.not_one(dom, step, len(found)))
            Gesture(dom, found[0], "click")  # This and the next raise with the cause.
            check_uncovered(dom, found[0])
        return found[0]

    def _look_for(self, step: Step, *, is_again: bool) -> targets.Found:
        pointed_at = targets.by_ref(self._work.page, step)
        found = pointed_at or targets.best(self._dom, self._controls(is_again=is_again), step)
        return found if found[0] else targets.best(self._dom, self._clickable_texts, step)

    def _controls(self, *, is_again: bool = False) -> list[Named]:
        """Listing them is slow, so the last list serves for a first look, if the page has not changed since."""
        age = time.monotonic() - self._listed_at
        if is_again or self._dom.status().seconds_since_change <= age:
            self._listed_at, self._listed = time.monotonic(), self._dom.controls()
        return self._listed

    def _is_at_rest(self) -> bool:
        status = self._dom.status()
        return not status.is_waiting and status.seconds_since_change >= QUIET_SECONDS

    async def _ask_if_marked(
        self, step: Step, action: ActionName, control: Control, must_ask: bool = False, detail: Value = None
    ) -> None:
        """The job's yes does not cover a control that the site has marked, nor text that the user has typed."""
        if (
            await self._work.page.asks(action, control, detail or step.value or "click", control.is_marked_ask)
            or must_ask
        ):
            prompt = gettext(
                "Row {row} needs a yes of its own: {step}", row=self._ledger.row + 1, step=card.step_words(step)
            )
            if not await self._work.ask(prompt, gettext("Allow"), gettext("Don't allow"), self._ledger.row):
                raise ActionError(gettext("The user did not allow this step: {step}", step=card.step_words(step)))

    def _advance(self) -> None:
        self._ledger.step += 1


class _Refused(Exception):
    """The site's own action has said that it did not take the row."""


class _FillContext:
    """A job shows each field by its ring alone, and answers for its own page loads."""

    def __init__(self, work: Work, signal: AbortSignal) -> None:
        self.signal, self.feedback, self.on_undo = signal, work.ctx.feedback, work.ctx.on_undo

    def settle_on_next_page(self) -> None:
        pass
