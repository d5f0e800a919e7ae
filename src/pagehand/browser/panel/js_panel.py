"""The panel and the headless controller, as JavaScript hosts hold them."""

from collections.abc import Awaitable, Callable
from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant import AssistantController
from pagehand.browser._ffi.bridge import Owner, call_later, host
from pagehand.browser._ffi.values import (
    ExposedObject,
    Fields,
    data_of,
    data_or_function,
    is_js_function,
    or_none,
    python_object_of,
    to_js,
    wrap_data_function,
)
from pagehand.browser.panel.attachments import attach_file, read_as_blob
from pagehand.browser.panel.connection.create import AGUI_FIELDS, create_assistant
from pagehand.browser.panel.connection.model_option import MODEL_FIELDS

_MODEL = Fields("model", MODEL_FIELDS)
_BUDGET = Fields("budget", ("max_requests", "max_output_tokens"))
_JOB_ROWS = Fields("The fourth argument of decide", ("leave_out", "try_first"))
_STATE_INTERVAL_SECONDS = 0.03


def _controller_of(value: Any) -> AssistantController:
    controller = python_object_of(value)
    if not isinstance(controller, AssistantController):
        raise TypeError("controller must be what createAssistant() or mountAssistant() resolved to, and not disposed")
    return controller


def _renderer(render: Any) -> Any:
    """Anything but a function is passed on as it is, for `mount_assistant` to refuse."""
    return (lambda subject: render(to_js(subject.to_json()))) if is_js_function(render) else render


_READERS: dict[str, Callable[[Any], Any]] = {
    "model": lambda model: {name: data_of(value) for name, value in _MODEL.read(model).items()},
    "agui": Fields("agui", AGUI_FIELDS).read,
    "context": data_or_function,
    "headers": data_or_function,
    "budget": _BUDGET.read,
    "controller": _controller_of,
    "on_feedback": lambda listener: (
        (lambda given: host.notify(listener, jsondata.encode(given))) if is_js_function(listener) else listener
    ),
    "labels": data_of,
    "render_message": _renderer,
    "render_step": _renderer,
    "render_card": _renderer,
    "allow_image": wrap_data_function,
}


def _read(options: Any, *takers: Callable[..., object]) -> dict[str, Any]:
    """JavaScript's options are the keyword arguments of the Python functions that take them."""
    names = [name for taker in takers for name in taker.__kwdefaults__ or ()]
    given = Fields("The assistant's options", names).read(options)
    return {name: _READERS.get(name, or_none)(value) for name, value in given.items() if value is not None}


def create(options: Any = None) -> Any:
    """JavaScript's `createAssistant`."""
    controller = create_assistant(**_read(options, create_assistant))
    return _to_js_controller(controller, controller.dispose)


def mount(container: Any = None, options: Any = None) -> Any:
    """JavaScript's `mountAssistant`. The drawing code is imported here, so a headless controller does not load it."""
    from pagehand.browser.panel.mount import mount_assistant

    panel = mount_assistant(container, **_read(options, create_assistant, mount_assistant))
    facade = _to_js_controller(panel.controller, panel.dispose)
    facade.element = panel.element
    return facade


def _to_js_controller(controller: AssistantController, dispose: Callable[[], None]) -> Any:
    async def conversations() -> list[dict[str, Any]]:
        return [summary.to_json() for summary in await controller.conversations()]

    async def search(text: Any = None) -> list[dict[str, Any]] | None:
        if not isinstance(text, str):
            raise TypeError("search takes text")
        results = await controller.search(text)
        return None if results is None else [result.to_json() for result in results]

    def send(text: Any = None) -> Awaitable[bool]:
        if not isinstance(text, str):
            raise TypeError("send takes text")
        return controller.send(text)

    async def attach(file: object = None) -> bool:
        return await attach_file(controller, file)

    def dispose_all(*_: object) -> None:
        dispose()
        exposed.owner.free()

    subscriptions = Owner()
    methods: dict[str, Callable[..., object]] = {
        "getState": lambda *_: controller.state.to_json(),
        "subscribe": lambda listener=None: _subscribe(controller, listener, subscriptions),
        "*send": send,
        "*attach": attach,
        "*detach": controller.detach,
        "*readAttachment": lambda id: read_as_blob(controller, id),
        "*decide": lambda id, decision, reason=None, rows=None: controller.decide(
            id, decision, or_none(reason), **{name: data_of(each) for name, each in _JOB_ROWS.read(rows).items()}
        ),
        "pause": lambda *_: controller.pause(),
        "*answer": lambda id, values: controller.answer(id, data_of(values)),
        "*edit": lambda id, args, later=None: controller.edit(id, data_of(args), data_of(later)),
        "*rate": lambda id, rating=None: controller.rate(id, or_none(rating)),
        "*rename": controller.rename,
        "*stop": lambda *_: controller.stop(),
        "*retry": lambda *_: controller.retry(),
        "*undo": lambda *_: controller.undo(),
        "*skipUndo": lambda *_: controller.skip_undo(),
        "*wait": lambda *_: controller.wait(),
        "*open": lambda id=None: controller.open(or_none(id)),
        "*loadEarlier": lambda *_: controller.load_earlier(),
        "*newConversation": lambda *_: controller.new_conversation(),
        "*conversations": conversations,
        "*search": search,
        "*delete": controller.delete,
        "dispose": dispose_all,
    }
    exposed = ExposedObject(controller, methods)
    facade = exposed.present()
    subscriptions.move_to(exposed.owner)
    subscriptions.on_free(lambda: facade)  # Keeps the object alive until it is disposed, even if the host drops it.
    return facade


def _subscribe(controller: AssistantController, listener: Any, parent: Owner) -> Any:
    """The state is copied for the listener, so changes that come close together are reported as one."""
    if not is_js_function(listener):
        raise TypeError("subscribe takes a function")
    owner = Owner(parent)
    cancel: Callable[[], None] | None = None

    def report() -> None:
        nonlocal cancel
        cancel = None
        host.notify(listener, jsondata.encode(controller.state.to_json()))

    def changed() -> None:
        nonlocal cancel
        cancel = cancel or call_later(_STATE_INTERVAL_SECONDS, report)

    owner.on_free(controller.subscribe(changed))
    owner.on_free(lambda: cancel and cancel())
    return owner.disposer()
