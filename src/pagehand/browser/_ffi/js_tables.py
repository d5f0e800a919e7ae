"""`ctx.tables` across the boundary. In JavaScript a table is `{columns, rows}`, and it crosses a few rows at a time."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import js
from pyodide.ffi import JsException

from pagehand._shared import jsondata
from pagehand._shared.platform import platform
from pagehand.actions.context import HookContext
from pagehand.browser._ffi import bridge
from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ffi.values import (
    ExposedObject,
    data_of,
    or_none,
    python_object_of,
    signal_from_js,
    signal_to_js,
    to_js,
)
from pagehand.gate.deadlines import await_hook
from pagehand.gate.from_function import asks_for_context

if TYPE_CHECKING:
    from pagehand.tables import Table, Tables


def tables_to_js(tables: "Tables") -> Any:
    async def query(sql: Any = None) -> Any:
        return await _table_to_js(await tables.query(data_of(sql)))

    async def save(name: Any = None, table: Any = None) -> Any:
        if not isinstance(or_none(name), str | None):
            raise TypeError("save takes a name, and then a table")
        return await tables.save(or_none(name), await _table_from_js(table))

    return ExposedObject(tables, {"*query": query, "*save": save}).present()


class JsTables:
    """The tables that JavaScript has as `holder.tables`. Those of this interpreter are used with no trip through it."""

    def __init__(self, holder: Any) -> None:
        self._holder = holder

    async def query(self, sql: str) -> "Table":
        if own := python_object_of(tables := self._holder.tables):
            return await own.query(sql)  # type: ignore[no-any-return]
        return await _table_from_js(await _or_table_error(tables.query(sql)))

    async def save(self, name: str | None, table: "Table") -> dict[str, Any]:
        if own := python_object_of(tables := self._holder.tables):
            return await own.save(name, table)  # type: ignore[no-any-return]
        return dict(data_of(await _or_table_error(tables.save(name, await _table_to_js(table)))))


def hook_from_js(function: Any) -> Callable[..., Any]:
    """Wrap a JavaScript `prepare` or `preview`, whose second argument is its `ctx`."""

    def hook(args: Any, ctx: HookContext) -> Any:
        members = {"signal": lambda: signal_to_js(ctx.signal), "tables": lambda: tables_to_js(ctx.tables)}
        release = partial(bridge.release, handle := bridge.hold(lambda name: members[name]()))
        reply = host.callHook(function, jsondata.encode(args), ctx.call_id, handle)
        if isinstance(reply, str):
            release()
            return bridge.read_data(reply)
        (outcome := bridge.receive(reply, bridge.read_data)).add_done_callback(lambda _: release())
        return outcome

    return hook


def hook_to_js(hook: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap one of a Python action's hooks, for JavaScript to call with the arguments and perhaps a `ctx`."""

    async def with_context(js_args: Any, js_context: Any) -> Any:
        with Owner() as owner:
            ctx = HookContext(js_context.callId, signal_from_js(js_context.signal, owner), JsTables(js_context))
            return await await_hook(hook(data_of(js_args), ctx=ctx))

    return with_context if asks_for_context(hook) else lambda js_args=None, *_: hook(data_of(js_args))


async def _table_to_js(table: "Table") -> Any:
    await platform.load_part("tables")
    from pagehand.tables.work import Work, batches, finish

    def copy() -> Work[Any]:
        js_table = to_js({"columns": table.columns, "rows": [], "name": table.name, "notes": table.notes})
        for rows in batches(table.rows, len(table.columns)):
            js.Reflect.apply(js.Array.prototype.push, js_table.rows, to_js(rows))
            yield
        return js_table

    return await finish(copy())


async def _table_from_js(js_table: Any) -> "Table":
    await platform.load_part("tables")
    from pagehand.tables.table import Table, check_shape
    from pagehand.tables.work import Work, batches, finish

    if not all(js.Array.isArray(getattr(js_table, name, None)) for name in ("columns", "rows")):
        raise TypeError("A table must be {columns, rows}, with an array of cells for each row")
    columns, count = data_of(js_table.columns), js_table.rows.length
    name, notes = (data_of(getattr(js_table, key, None)) for key in ("name", "notes"))
    check_shape(count, len(columns))

    def copy() -> Work[Table]:
        rows = []
        for places in batches(range(count), 10 * len(columns)):
            rows += data_of(js_table.rows.slice(places[0], places[-1] + 1))
            yield
        return Table(columns, rows, name=name, notes=notes or ())

    return await finish(copy())


async def _or_table_error(promise: Any) -> Any:
    try:
        return await promise
    except JsException as error:
        await platform.load_part("tables")
        from pagehand.tables.table import TableError

        raise TableError(error.message) from None
