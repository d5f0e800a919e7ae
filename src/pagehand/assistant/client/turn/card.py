"""The question that a page call puts to the user, and what their answer covers."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.abort import Aborted, AbortSignal
from pagehand._shared.schema import compile_schema
from pagehand.actions import ActionError, ConfirmRequest
from pagehand.actions.calls.files import with_files
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.items import LaterCall, Question
from pagehand.assistant.client.page.asking import form_of
from pagehand.assistant.client.turn.covered import Covered
from pagehand.assistant.protocol.history import open_calls
from pagehand.assistant.protocol.records import ToolCall
from pagehand.gate.problems import problem_with
from pagehand.messages import gettext, in_place_of

MAX_PREVIEWED_CALLS = 50


class Card:
    """The confirm handler of one page call. After an edit the runtime asks it again.

    A running action may put further questions. Those cannot be edited, and their answers cover no other call.
    """

    def __init__(self, conversation: Conversation, call: ToolCall, covered: Covered) -> None:
        self._conversation, self._call, self._runtime = conversation, call, conversation.page.runtime_for(call.name)
        self._covered = covered
        #: What the user is being asked now.
        self.question: Question | None = None
        #: Why the user said no, if they gave a reason.
        self.reason: str | None = None
        #: What they held back of a job that they allowed: the positions of some rows, or all rows but the first.
        self.left_out: Sequence[int] = ()
        self.tries_first = False
        self._answer: asyncio.Future[bool] | None = None
        self._shown_calls: list[str] = []
        self._request: ConfirmRequest | None = None
        self._questions, self._is_running, self._is_withdrawn, self._is_editing = 0, False, False, False
        self._label: str | None = None
        self._show_running: Callable[[], None] | None = None

    @property
    def edited(self) -> dict[str, Any] | None:
        """The arguments as the user last edited them."""
        return self._covered.edits.get(self._call.id)

    @property
    def was_shown(self) -> bool:
        """Whether a card has shown this call: its own, that of an earlier call, or one on the page before a reload."""
        return self._call.id in self._covered.labels

    @property
    def shown_label(self) -> str | None:
        """What a card has called this step. The page may no longer be able to say, if the step's target has gone."""
        return self._covered.labels.get(self._call.id)

    @property
    def takes_grant(self) -> bool:
        """Whether a yes for the whole turn may cover this call. It never covers a change that its card left out."""
        return self._call.id not in self._covered.left_off

    async def confirm(self, request: ConfirmRequest) -> bool:
        if request.running and self._is_withdrawn:
            return False
        self._is_running |= request.running
        if self._call.id in self._covered.declined:
            self.reason = self._covered.declined[self._call.id]
            return False
        later = await self._check_later_calls(request)
        request.signal.raise_if_aborted()
        shown = {call: card for call, card in later.items() if card.get("preview") is not None}
        self._shown_calls, self._request = list(shown), request
        self._answer = asyncio.get_running_loop().create_future()
        if not request.running:
            labels = {key: card["label"] for key, card in shown.items()}
            self._covered.note_shown({self._call.id: request.label, **labels})
        self._show(self._question_for(request, shown))
        request.signal.on_abort(lambda: self._show(None) if self._request is request else None)
        if not await self._answer:
            return False
        # The runtime checks this call's own rows again, and knows nothing of the others.
        now = await self._check_later_calls(request)
        if any(now.get(call_id, {}).get("preview") != card["preview"] for call_id, card in shown.items()):
            raise ActionError("The page changed while the user was asked", reason="stale")
        self._covered.left_off.update(later.keys() - shown.keys())
        return True

    async def ask(self, prompt: str, yes: str, no: str, table: dict[str, Any] | None, signal: AbortSignal) -> bool:
        """Put a job's question. It gets a no if the call is stopped."""
        if self._is_withdrawn:
            return False
        self._is_running = True
        self._answer = asyncio.get_running_loop().create_future()
        asked: dict[str, Any] = {"id": self._new_id(), "call_id": self._call.id, "name": self._call.name, "args": {}}
        self._show(
            Question(**asked, kind="confirmation", prompt=prompt, action_label=yes, decline_label=no, table=table)
        )
        try:
            return await signal.race(self._answer)
        except Aborted:
            self._show(None)
            return False

    def note_step(self, label: str | None, show_running: Callable[[], None] | None = None) -> None:
        """Give the step's label, and once the action runs, what shows that it is running again after a question."""
        self._label, self._show_running = label, show_running

    def decide(self, approved: bool, reason: str | None, left_out: Sequence[int], tries_first: bool) -> None:
        """A no covers every call that the card showed. No answer counts while an edit of them is being checked."""
        if self._is_editing:
            return
        if self.question and self.question.job_rows:
            self.left_out, self.tries_first = left_out, tries_first
        if not approved:
            self.reason = reason or None
            self._covered.declined.update(dict.fromkeys(self._shown_calls, self.reason))
        self._close(approved)

    def withdraw(self) -> None:
        """The user has gone on to something else, so the running action's questions get a no, now and from now on."""
        self._is_withdrawn = True
        if self._is_running:
            self._close(False)

    def answer(self, values: object) -> str | None:
        """Take the answer to the model's own question. Gives what is wrong with it, if anything."""
        problem = self._problem_with(values)
        if problem is None and (asker := self._conversation.page.asker):
            asker.note_answer(jsondata.to_data(values))
            self._close(True)
        return problem

    async def edit(self, args: object, later: Mapping[str, object]) -> str | None:
        """Ask again with these arguments. Gives what is wrong with any of them, if so, and then changes nothing."""
        request, question = self._request, self.question
        if not (request and request.edit and question) or self._is_editing:
            return gettext("This question is no longer open.")
        try:
            edits = jsondata.to_data({**later, self._call.id: args}, safe_integers=True)
        except jsondata.JsonError as error:
            return in_place_of(f"The input {error}.", gettext("These values were not accepted."))
        if not all(isinstance(each, dict) for each in edits.values()):
            return gettext("These values were not accepted.")
        before, self._is_editing = self._covered.edits, True
        try:
            for call in question.later_calls:
                if call.call_id in later and (problem := await self._problem_of_later(call, edits[call.call_id])):
                    return problem
            # The runtime may ask again before it answers us, and that card must have the new arguments.
            self._covered.set_edits(before | edits)
            if (problem := await request.edit(edits[self._call.id])) is not None:
                self._covered.set_edits(before)
            return problem
        finally:
            self._is_editing = False

    def forget(self) -> None:
        """The call has its result."""
        self._covered.forget(self._call.id)

    async def _problem_of_later(self, call: LaterCall, args: Any) -> str | None:
        with with_files(self._conversation.files):
            problem = (await self._runtime.check(name=self._call.name, args=args)).get("problem")
        return problem and gettext("{label}: {text}", label=call.label or self._call.name, text=problem)

    def _problem_with(self, values: object) -> str | None:
        try:
            data = jsondata.to_data(values, safe_integers=True)
        except jsondata.JsonError as error:
            return in_place_of(f"The input {error}.", gettext("These values were not accepted."))
        schema = (self.question and self.question.schema) or {}
        return problem_with(compile_schema(schema), data) if isinstance(data, dict) else "it must be an object"

    def _close(self, approved: bool) -> None:
        if self._answer and not self._answer.done():
            self._conversation.notice.clear()
            self._answer.set_result(approved)
            self._show(None)

    def _show(self, question: Question | None) -> None:
        if question is not self.question:
            self.question = question
            if self._show_running and not question:
                self._show_running()
                return
            self._conversation.transcript.note_call(self._call.id, "waiting" if question else "pending", self._label)
            self._conversation.changed()

    def _new_id(self) -> str:
        """Each later question gets a new id, so that a click meant for the card before it does nothing."""
        self._questions += 1
        return f"{self._call.id}:{self._questions - 1}" if self._questions > 1 else self._call.id

    def _question_for(self, request: ConfirmRequest, later: dict[str, dict[str, Any]]) -> Question:
        asked: dict[str, Any] = {"id": self._new_id(), "call_id": self._call.id, "name": request.action}
        asked |= {"args": request.args, "prompt": request.prompt, "label": request.label}
        if self._runtime is not self._conversation.page.runtime:
            return Question(**asked, kind="input", schema=form_of(request.args))
        rows = [row.to_json() for row in request.preview or ()] + [row for c in later.values() for row in c["preview"]]
        return Question(
            **asked,
            kind="confirmation",
            action_label=request.action_label,
            scope=request.scope,
            undoable=request.undoable,
            preview=None if request.preview is None else rows,
            steps=request.steps,
            table=request.table,
            schema=request.schema,
            fields=request.fields,
            later_calls=tuple(LaterCall(key, c["label"], c["args"], c["fields"]) for key, c in later.items()),
        )

    async def _check_later_calls(self, request: ConfirmRequest) -> dict[str, dict[str, Any]]:
        """A yes for the turn would also cover this reply's later calls of the action, so the card shows them too.

        Each has its `args`, and what `runtime.check` says of it. One with no `preview` cannot be shown now, and gets a
        card of its own when its time comes.
        """
        if request.scope != "turn" or request.preview is None or request.running:
            return {}
        later = [call for call in open_calls(self._conversation.transcript.messages)[1:] if call.name == request.action]

        async def check(call: ToolCall) -> tuple[str, dict[str, Any]]:
            args = self._covered.edits.get(call.id, call.arguments)
            return call.id, {"args": args} | await self._runtime.check(name=call.name, args=args)

        return {call.id: {} for call in later} | dict(await asyncio.gather(*map(check, later[:MAX_PREVIEWED_CALLS])))
