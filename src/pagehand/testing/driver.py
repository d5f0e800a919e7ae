"""Calls a Playwright page's actions as a model would, through every real gate."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pagehand._shared import jsondata
from pagehand._shared.ids import new_id

_SHARED = """globalThis[Object.getOwnPropertySymbols(globalThis).find(
    (key) => key.description?.startsWith("pagehand.actions.shared@"))]"""

# A page with the launcher leaves Python off until a visitor shows intent. Any other page starts Python itself, perhaps
# its own copy, and is left to. The page reports a failed start.
_START_PYTHON = """Object.getOwnPropertySymbols(globalThis).some(
    (key) => key.description?.startsWith("pagehand.loader@") && globalThis[key].tag?.awaitsPython,
) ? globalThis.pagehand?.load().catch(() => {}) : undefined"""

_CALL = """async (runtime, {call, confirm}) => {
    const [questions, steps, audit] = [[], [], []];
    const into = (events) => (event) => event.callId === call.callId && events.push(event);
    const stopObserving = runtime.observe({onStep: into(steps), onAudit: into(audit)});
    const answer = ({signal, ...question}) => (questions.push(question), confirm === true);
    const response = await runtime.execute(call, {confirm: answer});
    stopObserving();
    return {response, audit: audit.at(-1), step: steps[0] ?? null, question: questions[0] ?? null, questions};
}"""


@dataclass(frozen=True)
class CallOutcome:
    """What came of one call, as the JSON data that JavaScript hosts see.

    `step` is None if nothing ran, and `question` is None if the user was not asked.
    """

    response: dict[str, Any]
    audit: dict[str, Any]
    step: dict[str, Any] | None
    question: dict[str, Any] | None
    #: That one, and any that the action put while it ran.
    questions: list[dict[str, Any]] = field(default_factory=list)

    @property
    def result(self) -> Any:
        """The action's result. Raises AssertionError, with the model's message, if there is none."""
        __tracebackhide__ = True
        if not self.response["ok"]:
            raise AssertionError(f"{self.response['status']}: {self.response['message']}")
        return self.response["result"]


class PageDriver:
    """Lets a test call the actions of a Playwright page as a model would.

    `runtime` is a JavaScript expression for the runtime to drive; by default, the page's shared one.
    """

    def __init__(self, page: Any, runtime: str = _SHARED) -> None:
        if inspect.iscoroutinefunction(page.evaluate):
            raise TypeError("PageDriver takes a page of Playwright's sync API, as pytest-playwright gives")
        self.page, self.runtime = page, runtime

    def wait(self, *names: str) -> None:
        """Start Python if the page has not, and wait, within the page's timeout, for the runtime and these actions."""
        from playwright.sync_api import TimeoutError as PlaywrightTimeout

        __tracebackhide__ = True
        # The expression may throw until the page has started, as `window.app.runtime` would.
        listing = f"() => {{ try {{ return ({self.runtime}).list().map((action) => action.name); }} catch {{}} }}"
        ready = f"""(names) => {{
            const found = ({listing})();
            if (found && names.every((name) => found.includes(name))) return true;
            globalThis[Symbol.for("pagehand.driver.start")] ??= {_START_PYTHON};
        }}"""
        try:
            self.page.wait_for_function(ready, arg=list(names), polling=50)
        except PlaywrightTimeout:
            listed = self.page.evaluate(listing)
            if listed is None:
                raise AssertionError(
                    f"The page has no runtime at {self.page.url}. If it does not use getSharedActionRuntime(), "
                    'set pagehand.runtime to an expression such as "window.runtime".'
                ) from None
            missing = ", ".join(name for name in names if name not in listed)
            raise AssertionError(f"The page did not register {missing} in time. It has: {listed}") from None

    def manifest(self, *, continuation: bool = False) -> list[dict[str, Any]]:
        """What a model would be offered. As for a real request, this starts a new turn unless `continuation`."""
        self.wait()
        return list(self._use("(runtime, continuation) => runtime.manifest({continuation})", continuation))

    def page_context(self) -> dict[str, str] | None:
        """What a model would be told about the page."""
        self.wait()
        context: dict[str, str] | None = self._use("(runtime) => runtime.pageContext()")
        return context

    def call(
        self, name: str, args: Mapping[str, Any] | str | None = None, *, confirm: bool = False, wait: bool = True
    ) -> CallOutcome:
        """Call an action. `confirm` answers each question that it asks. `wait` first waits for it to register."""
        if not isinstance(confirm, bool):
            raise TypeError(f"confirm must be True or False, not {confirm!r}")
        self.wait(*[name] if wait else [])
        text = args if isinstance(args, str) else jsondata.dumps(args, max_bytes=None)
        call = {"callId": new_id("test_"), "name": name, "args": text}
        return CallOutcome(**self._use(_CALL, {"call": call, "confirm": confirm}))

    def undo_turn(self) -> dict[str, Any]:
        """Undo the latest turn that has steps, and give `{ok, undone, reason?}`."""
        self.wait()
        return dict(self._use("(runtime) => runtime.undoTurn()"))

    def _use(self, function: str, argument: object = None) -> Any:
        return jsondata.decode(
            self.page.evaluate(f"async (arg) => JSON.stringify(await ({function})({self.runtime}, arg))", argument)
        )
