"""The gates of a call, in order. `run` is entered only when every one of them has let it through."""

from dataclasses import dataclass

from pagehand.actions.calls import responses
from pagehand.actions.calls.call import Call
from pagehand.actions.calls.confirmation import Confirmation, policy_asks, read_preview, take_preview
from pagehand.actions.calls.question import Change
from pagehand.actions.calls.responses import ActionResponse, Refusal
from pagehand.actions.calls.runner import Runner, label_of
from pagehand.actions.views.registry import Entry, Registry
from pagehand.gate.hooks import await_hook

#: The least time that `before_run` gets. It often waits for a server, however quick the action itself is.
BEFORE_RUN_SECONDS = 30


@dataclass(slots=True)
class Gates:
    """Decides whether a call may run, and hands it to the runner if so. `timeout_ms` is the default deadline."""

    registry: Registry
    confirmation: Confirmation
    runner: Runner
    timeout_ms: float

    async def answer(self, call: Call) -> ActionResponse:
        """Give the action's own response, or that of the first gate which refuses the call."""
        try:
            entry = self._look_up(call)
            seconds = self._seconds_for(entry)
            _validate(call, entry)
            asks = entry.action.policy != "auto" and await policy_asks(call, entry, seconds)
            shown = await self.confirmation.ask(call, entry, seconds) if asks else None
            if call.before_run:
                await self._claim(call, entry, seconds)
            # The page may have changed while we waited, so what let the call through is read again.
            if asks:
                changed = shown is not None and await take_preview(call, entry, seconds) != shown
            else:
                changed = call.before_run is not None and await policy_asks(call, entry, seconds)
            # Nothing is awaited from here to `run`, so what these checks find still holds when it starts.
            self._look_up(call, entry)
            call.edited_views = self._check_not_stale(call, entry, changed)
        except Refusal as refusal:
            return refusal.response
        return await self.runner.run(call, entry, seconds)

    async def preview(self, call: Call) -> list[Change] | None:
        """What a valid call would change. Gives None for any other, and if its action cannot say."""
        try:
            entry = self._look_up(call)
            _validate(call, entry)
            return read_preview(await take_preview(call, entry, self._seconds_for(entry)))
        except Refusal:
            return None

    def label(self, call: Call) -> str | None:
        """The line for a valid call's step. Gives None for any other."""
        try:
            _validate(call, entry := self._look_up(call))
        except Refusal:
            return None
        return label_of(call, entry)

    def _seconds_for(self, entry: Entry) -> float:
        return (entry.action.timeout_ms or self.timeout_ms) / 1000

    def _look_up(self, call: Call, expected: Entry | None = None) -> Entry:
        """Find the call's action. After a wait, pass what was found before, which must still be the one."""
        entry = self.registry.find(call.name)
        if entry and entry.action.reversal_only:
            entry = None
        if call.signal.aborted and (entry or expected):
            raise Refusal(responses.declined(call.name, "stopped"))
        if entry is None or (expected and entry is not expected):
            raise Refusal(responses.unsupported(call.name))
        return entry

    async def _claim(self, call: Call, entry: Entry, seconds: float) -> None:
        """Ask `before_run`, with which a host makes sure that no other tab runs this call."""
        self._look_up(call, entry)
        failure, seconds = None, max(seconds, BEFORE_RUN_SECONDS)
        try:
            if call.before_run and await await_hook(call.before_run(), signal=call.signal, seconds=seconds) is True:
                return
        except Exception as error:
            failure = error
        self._look_up(call, entry)
        raise Refusal(responses.declined(call.name, "not_claimed", failure))

    def _check_not_stale(self, call: Call, entry: Entry, changed: bool) -> list[object]:
        """Refuse the call if its own view has changed. Gives the other views that the user has edited."""
        edited: list[object] = [*self.registry.edited()]
        if changed or entry.registration in edited:
            entry.granted_in = None
            raise Refusal(responses.stale(call.name))
        return edited


def _validate(call: Call, entry: Entry) -> None:
    if problems := [call.fault] if call.fault else entry.schema.problems(call.args):
        raise Refusal(responses.invalid_args(call.name, problems))
