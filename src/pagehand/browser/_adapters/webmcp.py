"""Keeps `document.modelContext` in step with a runtime. WebMCP checks nothing, so each call goes through `execute`."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import js

from pagehand._shared import jsondata
from pagehand._shared.abort import AbortController
from pagehand._shared.log import logger
from pagehand._shared.platform import platform
from pagehand.actions import ActionRuntime
from pagehand.browser._ffi import bridge
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.shared_runtime import as_python_runtime
from pagehand.browser._ffi.values import or_none, signal_from_js, to_js

Declaration = dict[str, Any]


@dataclass(frozen=True, slots=True)
class WebMcpExposure:
    """Call it to withdraw the tools. `supported` is False where the page has no WebMCP, and nothing was exposed."""

    supported: bool
    _owner: Owner

    def __call__(self) -> None:
        self._owner.free()


def expose_to_web_mcp(runtime: ActionRuntime) -> WebMcpExposure:
    """Offer the runtime's actions, now and as they change, to the browser's agent."""
    runtime, owner = as_python_runtime(runtime), Owner()
    context = getattr(js.document, "modelContext", None)
    if not callable(getattr(context, "registerTool", None)):
        return WebMcpExposure(False, owner)
    # Two bundles may each expose the shared runtime, and a name can be registered only once.
    mirror = _mirrors.get(runtime) or _mirrors.setdefault(runtime, _Mirror(runtime, context))
    owner.on_free(mirror.hold())
    return WebMcpExposure(True, owner)


@dataclass(slots=True)
class _Tool:
    """One action as it was offered to the browser. Freeing `owner` withdraws it."""

    declaration: Declaration
    owner: Owner
    #: How many changes the page's tools had seen when this one was offered.
    offered_at: int
    refused: bool = False


class _Mirror:
    """Keeps the browser's tools the same as one runtime's actions, for as long as anyone holds it."""

    def __init__(self, runtime: ActionRuntime, context: Any) -> None:
        self._runtime, self._context = runtime, context
        self._tools: dict[str, _Tool] = {}
        self._tool_changes = 0
        self._calls: Counter[str] = Counter()
        self._holders: set[object] = set()
        self._watching = Owner()
        self._life = AbortController()
        self._due = False

    def hold(self) -> Callable[[], None]:
        """Offer the actions until the function that this gives is called."""
        if not self._holders:
            self._life, self._due = AbortController(), False
            soon = partial(self._sync_soon, self._watching.callback(self._sync))
            self._watching.on_free(self._runtime.observe(on_change=soon))
            self._watching.on_free(self._life.abort)
            # Whoever holds a name that we want, another runtime or the page itself, this tells when it may be free.
            if callable(getattr(self._context, "addEventListener", None)):
                self._watching.listen(self._context, "toolchange", lambda _: self._on_tool_change(soon))
        self._holders.add(key := object())
        self._sync()
        return partial(self._let_go, key)

    def _let_go(self, key: object) -> None:
        self._holders.remove(key)
        if not self._holders:
            self._watching.free()
            self._sync()

    def _on_tool_change(self, sync_soon: Callable[[], None]) -> None:
        self._tool_changes += 1
        if any(tool.refused for tool in self._tools.values()):
            sync_soon()

    def _sync_soon(self, js_sync: Any) -> None:
        # Once for a whole render, however many components register in it.
        if not self._due:
            self._due = True
            js.queueMicrotask(js_sync)

    def _sync(self) -> None:
        self._due = False
        wanted = {each["name"]: each for each in self._runtime.list()} if self._holders else {}
        for name, tool in list(self._tools.items()):
            # The polyfill loses the result of a tool that is withdrawn in mid-call, as one that navigates would be.
            if wanted.get(name) != tool.declaration and not self._calls[name]:
                self._tools.pop(name).owner.free()
            elif tool.refused and tool.offered_at < self._tool_changes:
                tool.owner.free()
                self._register(tool.declaration, is_retry=True)
        for name, declaration in wanted.items():
            if name not in self._tools:
                self._register(declaration)
        if not self._holders and not self._tools:
            _mirrors.pop(self._runtime, None)

    def _register(self, declaration: Declaration, *, is_retry: bool = False) -> None:
        name, owner, controller = declaration["name"], Owner(), js.AbortController.new()
        self._tools[name] = tool = _Tool(declaration, owner, self._tool_changes)
        owner.on_free(controller.abort)
        described = declaration | {"description": declaration["description"] or name}  # WebMCP refuses an empty one.
        js_tool = to_js(described, execute=owner.callback(partial(self._execute, name)))

        def report(error: BaseException | None) -> None:
            if not error or controller.signal.aborted:
                return
            tool.refused = True
            if not is_retry:
                logger.warning("WebMCP refused the action %s: %s", name, error)
            if tool.offered_at < self._tool_changes:  # The name may have come free while the refusal was on its way.
                self._sync()

        try:
            reply = host.performOn(self._context, "registerTool", js_tool, to_js({}, signal=controller.signal))
            outcome = bridge.receive(reply, bridge.read_data)
        except Exception as error:
            report(error)
        else:
            if isinstance(outcome, asyncio.Future):
                outcome.add_done_callback(lambda done: report(done.exception()))

    async def _execute(self, name: str, js_args: Any = None, js_options: Any = None, *_: Any) -> str:
        """Gives text, and never raises: the browser would keep the message from the agent."""
        self._calls[name] += 1
        with Owner() as owner:
            # After the browser has taken the result.
            owner.on_free(lambda: platform.call_later(0, partial(self._finish, name)))
            stop = AbortController()
            owner.on_free(self._life.signal.on_abort(stop.abort))
            if (js_signal := or_none(getattr(js_options, "signal", None))) is not None:
                signal_from_js(js_signal, owner).on_abort(stop.abort)
            args: Any = bridge.read_text(host.encode(js_args))
            # WebMCP has no turns, so no approval may outlast its call.
            response = await self._runtime.execute(name=name, args=args, signal=stop.signal, grants=False)
        return jsondata.encode(response.to_json())

    def _finish(self, name: str) -> None:
        self._calls[name] -= 1
        if not self._calls[name]:
            del self._calls[name]
            self._sync()


_mirrors: dict[ActionRuntime, _Mirror] = {}
