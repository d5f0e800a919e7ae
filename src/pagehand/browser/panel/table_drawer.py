"""Finds the tables and the downloads in a message or a step. The code that draws tables is fetched for the first."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant import AssistantController, Attachment, Step
from pagehand.browser._ffi.bridge import Owner
from pagehand.browser._ffi.parts import load_part
from pagehand.browser._ui.dom import element
from pagehand.browser.panel.attachments import sent_files
from pagehand.browser.panel.controls import aside

logger = logging.getLogger("pagehand")


class TableDrawer:
    """Its methods give a node at once, which is filled when the code has come. It is emptied with `owner`."""

    def __init__(
        self, controller: AssistantController, labels: Mapping[str, str], redraw: Callable[[], object]
    ) -> None:
        self._controller, self._labels, self._redraw = controller, labels, redraw

    def of_files(self, owner: Owner, files: Sequence[Attachment]) -> list[Any]:
        tables = [table for file in files for table in file.tables]
        nodes = []
        for table in tables:
            nodes += [self._table(owner, table), *map(aside, table.get("user_notes") or table.get("notes", ()))]
        return nodes

    def of_step(self, owner: Owner, step: Step) -> Any:
        """None unless the step's result is a table."""
        if step.status != "ok" or '"row_count"' not in (step.result or ""):
            return None
        with suppress(ValueError):
            result = jsondata.loads(step.result or "")
            summary = result.get("result", result) if isinstance(result, dict) else None
            if isinstance(summary, dict):
                is_query = step.name == "query_tables" and isinstance(step.args, dict)
                files = [Attachment.from_json(summary["download"])] if is_query and "download" in summary else []
                table = self._table(owner, summary, step.args.get("sql") if is_query else None)
                node = element("div", "", table, sent_files(files, self._labels) if files else None)
                owner.on_free(node.remove)
                return node
        return None

    def _table(self, owner: Owner, summary: Mapping[str, Any], sql: str | None = None) -> Any:
        # A screen reader is not to read out every cell as news.
        node = element("div", "table", aria_live="off")

        async def fill() -> None:
            # A job's page may last only a moment, and should not spend that on the code for tables.
            if any(step.name == "run_steps" and step.status == "running" for step in self._controller.state.steps):
                await asyncio.sleep(2)
            try:
                await load_part("tables")
            except RuntimeError as error:
                logger.warning("A table is not shown: %s", error)
                return
            from pagehand.browser.panel.tables.summary import draw_summary

            node.append(*draw_summary(owner, summary, sql, self._controller.query_tables))
            self._redraw()

        owner.on_free(asyncio.ensure_future(fill()).cancel)
        return node
