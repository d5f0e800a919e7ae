"""Makes a controller from a page's options, and reopens the conversation that this tab was in."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import js

from pagehand import assistant
from pagehand._shared.checks import check_keys
from pagehand.actions.watching.observers import notify
from pagehand.assistant import AssistantController, Backend, ServerBackend, assert_assistant_context
from pagehand.browser._adapters.fetch import FetchClient
from pagehand.browser._adapters.tab import BrowserTab
from pagehand.browser._ffi.shared_runtime import as_python_runtime
from pagehand.browser._ui.dom import current_value
from pagehand.browser.panel.connection.memory import TabMemory, is_worth_reopening
from pagehand.browser.panel.connection.model_option import limits_from_option, model_from_option
from pagehand.model import create_root_budget

if TYPE_CHECKING:
    from pagehand.browser._adapters.indexeddb import IndexedDbDatabase

AGUI_FIELDS = ("url", "user_id")

_memories: WeakKeyDictionary[AssistantController, TabMemory] = WeakKeyDictionary()


def create_assistant(
    *,
    runtime: Any = None,
    endpoint: str | None = None,
    model: "assistant.ModelAdapter | Mapping[str, Any] | None" = None,
    agui: Mapping[str, str] | None = None,
    context: Any = None,
    headers: Any = None,
    budget: Mapping[str, int] | None = None,
    conversation_id: str | None = None,
    page_size: int | None = None,
    ask_user: bool = False,
    on_feedback: Callable[[dict[str, Any]], object] | None = None,
) -> AssistantController:
    """Make the panel's controller with nothing drawn, for a host that has a chat interface of its own.

    Give one of `endpoint`, `model` with a `context`, or `agui`. It reopens the conversation that this tab was in, whole
    unless there is a `page_size`.
    """
    if [endpoint, model, agui].count(None) != 2:
        raise TypeError("Give exactly one of endpoint, model and agui")
    if model is None and (context is not None or budget is not None):
        raise TypeError("context and budget go with model. A server or an agent sets its own")
    backend: Backend
    if model is not None:
        if context is None:
            raise TypeError("A model that is called from the page needs a context")
        memory = _memory_for_context(context)
        backend = _in_page(model, context, headers, budget)
    elif agui is not None:
        from pagehand.assistant.agui import AguiBackend
        from pagehand.assistant.engine import MemoryAttachments

        check_keys(agui, AGUI_FIELDS, "agui")
        url = _absolute(agui.get("url"), "agui's url")
        files: Any
        if user_id := agui.get("user_id"):
            memory, storage, files = TabMemory(f"{url}/{user_id}"), _database().conversations, _database().attachments
        else:
            # An agent cannot say who is signed in, so whatever outlived the page would be shown to the next user.
            memory, storage, files = TabMemory(None), None, MemoryAttachments()
        backend = AguiBackend(
            url=url, http=FetchClient(), headers=headers, storage=storage, user_id=user_id or None, attachments=files
        )
    else:
        memory = TabMemory(url := _absolute(endpoint, "endpoint"))
        backend = server = ServerBackend(endpoint=url, http=FetchClient(), headers=headers, on_user=memory.note_user)
        memory.ask_for_user = server.user_key

    known = conversation_id or memory.recall("conversation")
    controller = AssistantController(
        backend=backend,
        runtime=None if runtime is None else as_python_runtime(runtime),
        conversation_id=known,
        page_size=page_size,
        tab=BrowserTab(memory),
        ask_user=ask_user,
        on_feedback=on_feedback,
    )
    _memories[controller] = memory
    _remember_conversation(controller, memory)
    _keep_files_to_their_user(controller, memory)
    if known:
        controller.start_opening()
    return controller


def memory_of(controller: AssistantController) -> TabMemory:
    """The memory that goes with a controller. We know no user for one that a host made, so that ends with the page."""
    return _memories.get(controller) or _memories.setdefault(controller, TabMemory(None))


def _memory_for_context(context: Any) -> TabMemory:
    """A context may be a function, and name another user later on."""

    def owner() -> str:
        return "/".join(assert_assistant_context(current_value(context)).owner)

    async def ask_for_user() -> None:
        memory.note_user(owner())

    memory = TabMemory(owner())
    memory.note_user(owner())
    memory.ask_for_user = ask_for_user
    return memory


def _keep_files_to_their_user(controller: AssistantController, memory: TabMemory) -> None:
    def on_user(is_another: bool) -> None:
        for file in controller.state.attachments if is_another else ():
            notify(partial(controller.detach, file.id))

    memory.observe_user(on_user)


def _remember_conversation(controller: AssistantController, memory: TabMemory) -> None:
    kept = None

    def remember() -> None:
        nonlocal kept
        state = controller.state
        wanted = state.conversation_id if is_worth_reopening(state) else ""
        if kept != wanted:
            memory.keep("conversation", kept := wanted)

    controller.subscribe(remember)


def _absolute(address: object, subject: str) -> str:
    if not isinstance(address, str) or not address or not js.URL.canParse(address, js.document.baseURI):
        raise TypeError(f"{subject} must be an address, not {address!r}")
    return str(js.URL.new(address, js.document.baseURI).href)


@cache
def _database() -> "IndexedDbDatabase":
    """One connection for the page, since a disposed panel may still have a result to save."""
    from pagehand.browser._adapters.indexeddb import IndexedDbDatabase

    return IndexedDbDatabase()


def _in_page(model: Any, context: Any, headers: Any, budget: Mapping[str, int] | None) -> Backend:
    # The bundle leaves this import to the engine's part only if it names the engine's own module.
    from pagehand.assistant.engine import LocalBackend

    limits = limits_from_option(model)
    if isinstance(model, Mapping):
        model = model_from_option(model, _absolute(model.get("base_url"), "The model's base URL"), headers)
    if budget is not None and not {"max_requests", "max_output_tokens"} <= budget.keys():
        raise TypeError("budget needs both maxRequests and maxOutputTokens")
    database, root = _database(), None if budget is None else create_root_budget(**budget)
    return LocalBackend(
        context=context,
        model=model,
        storage=database.conversations,
        approvals=database.approvals,
        attachments=database.attachments,
        budget=root,
        **limits,
    )
