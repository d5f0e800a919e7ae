"""Runs an action that has passed the gate, under its deadline, and turns whatever comes of it into a response."""

from asyncio import Future
from dataclasses import dataclass
from inspect import isawaitable

from pagehand._shared import jsondata
from pagehand._shared.abort import Aborted, AbortSignal, DeadlinePassed
from pagehand._shared.jsondata import JsonText
from pagehand._shared.log import logger
from pagehand._shared.platform import platform
from pagehand.actions.calls import responses
from pagehand.actions.calls.call import Call
from pagehand.actions.calls.further_questions import FurtherQuestions
from pagehand.actions.calls.responses import ActionResponse
from pagehand.actions.context import ActionContext
from pagehand.actions.definition import ScriptError
from pagehand.actions.undo import History
from pagehand.actions.views.registry import Entry
from pagehand.actions.views.waiting import NameWaiter
from pagehand.actions.watching.feedback import Feedback
from pagehand.actions.watching.observers import Observers, StepEvent
from pagehand.actions.watching.presence import Presence
from pagehand.gate.deadlines import await_future, await_hook
from pagehand.gate.definition import ActionError
from pagehand.gate.plan import Plan
from pagehand.gate.refusals import Kind
from pagehand.gate.tables import is_table

_NAVIGATION_POLL_SECONDS = 0.05


@dataclass(slots=True)
class Runner:
    """Holds the parts of a runtime that a running action uses."""

    presence: Presence
    observers: Observers
    history: History
    feedback: Feedback
    names: NameWaiter

    async def run(
        self, call: Call, entry: Entry, plan: Plan, seconds: float, questions: FurtherQuestions
    ) -> ActionResponse:
        """Announce the step, and run it. A stop does not end the wait: an action may ignore its signal and finish."""
        label = plan.label or call.name
        if self.observers.step:
            self.observers.step.emit(StepEvent(call.id, call.name, call.args_json, label))
        context = ActionContext(call, self.feedback, self.history, plan, entry.life, seconds, self.names, questions.ask)
        self.presence.begin_run()
        response = None
        try:
            call.ran = True
            result = entry.action.run(call.args, context)
            # The deadline starts here. Nothing could have interrupted the code so far, which may have asked the user.
            if type(result) is Future:
                result = await await_future(result, seconds, questions.deadline)
            elif type(result) is not JsonText and isawaitable(result):
                result = await await_hook(result, seconds=seconds, deadline=questions.deadline)
            if is_table(result):
                result = await result.saved_as_result(call.tables, call.name)
            if call.may_end_page:
                await await_hook(_until_page_stays(), seconds=seconds)
            response = _success(call, result)
        except DeadlinePassed:
            call.controller.abort("timeout")
            response = responses.timed_out(call.name, seconds * 1000)
        except (Exception, SystemExit) as error:
            response = _failure(call, entry, error, questions.refusal)
        finally:
            questions.end()
            self.presence.end_run(response)
        return response


async def _until_page_stays() -> None:
    """Hold the result back while another page is loading, since that page is to answer the call."""
    never = AbortSignal()
    # The first pause is needed too: a submitted form starts its navigation in a later task.
    await never.sleep(_NAVIGATION_POLL_SECONDS)
    while platform.navigation_under_way():
        await never.sleep(_NAVIGATION_POLL_SECONDS)


def _success(call: Call, result: object) -> ActionResponse:
    try:
        if isinstance(result, jsondata.JsonError):  # JavaScript could not write it as JSON, and this says why.
            raise result
        text = jsondata.checked_size(result) if type(result) is JsonText else jsondata.dumps(result, safe_integers=True)
    except Exception as error:
        return responses.bad_result(call.name, error)
    return ActionResponse("ok", call.name, True, result_json=text)


def _failure(call: Call, entry: Entry, error: BaseException, refusal: Kind | None) -> ActionResponse:
    if call.signal.aborted:
        return responses.stopped(call.name, ran=True)
    if isinstance(error, ActionError):
        if refusal and error.reason == "declined":
            return responses.declined_midway(call.name, error, refusal)
        return responses.failed(call.name, error, error.reason)
    heeded_its_view = entry.life.aborted and isinstance(error, Aborted)
    if not heeded_its_view and not isinstance(error, ScriptError):  # JavaScript logs its own, with their stacks.
        logger.error("The action %s raised", call.name, exc_info=error)
    return responses.view_gone(call.name, error) if entry.life.aborted else responses.failed(call.name, error)
