"""The question that a page call puts to the user, and what their answer covers."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from pagehand._shared import jsondata
from pagehand._shared.abort import Aborted, AbortSignal
from pagehand._shared.schema import compile_schema
from pagehand.actions import ActionError, Change, ConfirmRequest
from pagehand.actions.calls.files import with_files
from pagehand.assistant.client.conversation.conversation import Conversation
from pagehand.assistant.client.items import Question
from pagehand.assistant.client.page.asking import form_of
from pagehand.assistant.protocol.history import open_calls
from pagehand.assistant.protocol.records import ToolCall
from pagehand.gate.problems import problem_with
from pagehand.messages import gettext, in_place_of

MAX_PREVIEWED_CALLS = 50


class Covered(NamedTuple):
    """What the answers to a conversation's cards mean for its later calls. Only a `Card` reads or adds to it."""

    #: The calls that a declined card showed, with the user's reason. That no covers them.
    declined: dict[str, str | None]
    #: The calls that an approved card could not show. That yes does not cover them.
    left_off: set[str]


class Card:
    """The confirm handler of one page call. After an edit the runtime is called again, and so asks again.

    A running action may put further questions. Those cannot be edited, and their answers cover no other call.
    """

    def __init__(self, conversation: Conversation, call: ToolCall, covered: Covered) -> None:
        self._conversation, self._call, self._runtime = conversation, call, conversation.page.runtime_for(call.name)
        self._covered = covered
        #: What the user is being asked now.
        self.question: Question | None = None
        #: The arguments as the user last edited them, and how often they have done so.
        self.edited: dict[str, Any] | None = None
        self.edits = 0
        #: Why the user said no, if they gave a reason.
        self.reason: str | None = None
        #: What they held back of a job that they allowed: the positions of some rows, or all rows but the first.
        self.left_out: Sequence[int] = ()
        self.tries_first = False
        self._answer: asyncio.Future[bool] | None = None
        self._shown_calls: list[str] = []
        self._further_questions, self._is_withdrawn = 0, False
        self._label: str | None = None
        self._show_running: Callable[[], None] | None = None

    @property
    def takes_grant(self) -> bool:
        """Whether a yes for the whole turn may cover this call. It never covers a change that its card left out."""
        return self.edited is None and self._call.id not in self._covered.left_off

    async def confirm(self, request: ConfirmRequest) -> bool:
        if request.running and self._is_withdrawn:
            return False
        self._further_questions += request.running
        if self._call.id in self._covered.declined:
            self.reason = self._covered.declined[self._call.id]
            return False
        later = await self._preview_later_calls(request)
        request.signal.raise_if_aborted()
        self._shown_calls = [call_id for call_id, rows in later.items() if rows is not None]
        self._answer = asyncio.get_running_loop().create_future()
        self._show(self._question_for(request, [row for rows in later.values() for row in rows or ()]))
        request.signal.on_abort(lambda: self._show(None))
        if not await self._answer:
            return False
        # The runtime checks this call's own rows again, and knows nothing of the others.
        now = await self._preview_later_calls(request)
        if any(now.get(call_id) != later[call_id] for call_id in self._shown_calls):
            raise ActionError("The page changed while the user was asked", reason="stale")
        self._covered.left_off.update(later.keys() - self._shown_calls)
        return True

    async def ask(self, prompt: str, yes: str, no: str, table: dict[str, Any] | None, signal: AbortSignal) -> bool:
        """Put a job's question. It gets a no if the call is stopped."""
        if self._is_withdrawn:
            return False
        self._further_questions += 1
        self._answer = asyncio.get_running_loop().create_future()
        asked: dict[str, Any] = {"id": self._question_id, "call_id": self._call.id, "name": self._call.name, "args": {}}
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
        """A no covers every call that the card showed."""
        if self.question and self.question.job_rows:
            self.left_out, self.tries_first = left_out, tries_first
        if not approved:
            self.reason = reason or None
            self._covered.declined.update(dict.fromkeys(self._shown_calls, self.reason))
        self._close(approved)

    def withdraw(self) -> None:
        """The user has gone on to something else, so the running action's questions get a no, now and from now on."""
        self._is_withdrawn = True
        if self._further_questions:
            self._close(False)

    def answer(self, values: object) -> str | None:
        """Take the answer to the model's own question. Gives what is wrong with it, if anything."""
        problem = self._problem_with(values)
        if problem is None and (asker := self._conversation.page.asker):
            asker.note_answer(jsondata.to_data(values))
            self._close(True)
        return problem

    async def edit(self, args: object) -> str | None:
        """Ask again with these arguments. Gives what is wrong with them, if anything, and then leaves the card."""
        question = self.question
        if problem := self._problem_with(args):
            return problem
        data = jsondata.to_data(args)
        has_preview = question is not None and question.preview is not None
        with with_files(self._conversation.files):
            if has_preview and await self._runtime.preview(name=self._call.name, args=data) is None:
                return gettext("The page cannot show what these arguments would change.")
        if question is self.question:
            self.edited, self.edits = data, self.edits + 1
            self._close(False)
        return None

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

    @property
    def _question_id(self) -> str:
        """Each later question gets a new id, so that a click meant for the card before it does nothing."""
        number = self.edits + self._further_questions
        return f"{self._call.id}:{number}" if number else self._call.id

    def _question_for(self, request: ConfirmRequest, later_rows: list[Change]) -> Question:
        asked: dict[str, Any] = {"id": self._question_id, "call_id": self._call.id, "name": request.action}
        asked |= {"args": request.args, "prompt": request.prompt}
        if self._runtime is not self._conversation.page.runtime:
            return Question(**asked, kind="input", schema=form_of(request.args))
        declared = next((each for each in self._runtime.list() if each["name"] == request.action), {})
        return Question(
            **asked,
            kind="confirmation",
            action_label=request.action_label,
            scope=request.scope,
            undoable=request.undoable,
            preview=None if request.preview is None else list(map(asdict, request.preview + later_rows)),
            steps=request.steps,
            table=request.table,
            schema=None if request.running or request.steps else declared.get("inputSchema"),
        )

    async def _preview_later_calls(self, request: ConfirmRequest) -> dict[str, list[Change] | None]:
        """A yes for the turn would also cover this reply's later calls of the action, so the card shows them too.

        The rows are None for a call that cannot be shown now. That one gets a card of its own when its time comes.
        """
        if request.scope != "turn" or request.preview is None or request.running:
            return {}
        later = [call for call in open_calls(self._conversation.transcript.messages)[1:] if call.name == request.action]
        previewed = later[:MAX_PREVIEWED_CALLS]
        rows = await asyncio.gather(*(self._runtime.preview(name=call.name, args=call.arguments) for call in previewed))
        return dict.fromkeys(call.id for call in later) | {call.id: rows[place] for place, call in enumerate(previewed)}
