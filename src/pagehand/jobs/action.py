"""The hooks of `run_steps`: the Plan that the user is asked about, and the start or resumption of its job."""

from hashlib import blake2b
from typing import Any

from pagehand._shared import jsondata
from pagehand.actions import ActionContext, ActionError, Draft
from pagehand.actions.calls.files import conversation_files
from pagehand.actions.calls.lasting import LastingCall, lasting_call
from pagehand.gate.definition import Arguments
from pagehand.gate.plan import MAX_DRAFT_BYTES
from pagehand.jobs import card
from pagehand.jobs.job import run_job
from pagehand.jobs.ledger import Ledger
from pagehand.jobs.stage import Stage
from pagehand.jobs.steps import Step, read_steps
from pagehand.jobs.work import Rows, Work
from pagehand.page.actions import page_actions
from pagehand.page.asking import reloads
from pagehand.page.refusals import check_in_reach, quoted
from pagehand.page.steps import Page, as_basis

MOST_ROWS = 10_000
#: The rows go on the card, with room left for the steps.
MOST_ROW_CHARACTERS = MAX_DRAFT_BYTES // 5


class JobAction:
    """A job that an earlier page began has had its yes, and has all that the user agreed to in its ledger."""

    def __init__(self, page: Page, stage: Stage) -> None:
        self._page, self._stage = page, stage
        #: Whether the last job stopped in the middle of a row, so that a dialog in the next one's way is ours to close.
        self._is_left_untidy = False

    async def prepare(self, args: Arguments) -> Draft:
        return await reloads.prepared(self._page, args, self._draft)

    async def _draft(self, args: Arguments) -> Draft:
        call = _call()
        if call.resumed is not None:
            return Draft(label=args["title"])
        query = args.get("for_each")
        rows = await _query(call, query)
        steps = [self._checked(call, step, rows) for step in read_steps(args["steps"], rows.columns if query else None)]
        call.cache(text := jsondata.encode(rows))
        return Draft(
            asks=True,
            label=args["title"],
            prompt=card.question(args["title"], len(rows.cells) if query else None, await self._files_in(steps, rows)),
            steps=list(map(card.step_words, steps)),
            fields=card.fields_of(steps),
            table={"columns": rows.columns, "rows": rows.cells} if query else None,
            undoable=False if any(step.do in ("open", "click", "press", "drag") for step in steps) else None,
            basis=as_basis(steps, _digest(text)),
        )

    async def run(self, args: Arguments, ctx: ActionContext) -> dict[str, Any]:
        call = _call()
        reloads.forget(self._page)
        if call.resumed is not None:
            ledger = Ledger.read(call.resumed)
            rows = await _agreed_rows(call, ledger.query, ledger.digest)
        else:
            (steps, digest), query = jsondata.decode(ctx.basis), args.get("for_each")
            rows = await _agreed_rows(call, query, digest)
            ledger = Ledger(
                title=args["title"],
                steps=steps,
                query=query,
                digest=digest,
                total=len(rows.cells),
                left_out=list(call.left_out),
                asks_after_first=call.tries_first,
                is_untidy=self._is_left_untidy,
            )
            ledger.pass_left_out()
        result = await run_job(Work(self._page, self._stage, call, ctx, ledger, rows))
        self._is_left_untidy = ledger.is_untidy or ledger.step > 0
        return result

    async def _files_in(self, steps: list[Step], rows: Rows) -> list[str]:
        """The names of the user's files that the fills would give. No file may reach a page without a card's word."""
        fills, files = [step for step in steps if step.do == "fill"], conversation_files.get()
        if not (fills and files and (sent := await files.all())):
            return []
        await self._page.dom.load_part("page_files")
        from pagehand.page.fill.files import files_named

        values = (step.for_row(row).value for row in map(rows.at, range(len(rows.cells))) for step in fills)
        return [file.name for file in files_named(values, sent)]

    def _checked(self, call: LastingCall, step: Step, rows: Rows) -> Step:
        """Refuse now what could never run. A ref is given its control's name, since no ref outlasts its page."""
        built_in = ["run_steps", *(action.name for action in page_actions(self._page))] if step.do == "call" else []
        if step.do == "call" and (step.name in built_in or not call.runtime.has(step.name)):
            raise ActionError(f"{quoted(step.name)} is not one of the site's own actions on this page")
        for position in range(len(rows.cells)) if step.do == "open" else ():
            if not self._stage.resolve(address := step.for_row(rows.at(position)).value):
                raise ActionError(f"A job can open only addresses of this site, and not {quoted(address)}")
        if step.do == "drag":
            step = step._replace(value=step.value | {"to": self._named(step.value["to"])})
        return step._replace(target=self._named(step.target))

    def _named(self, target: dict[str, Any]) -> dict[str, Any]:
        if "ref" not in target:
            return target
        dom, refs, ref = self._page.look(), self._page.refs, target["ref"]
        if "column" in target:
            if (seen := refs.rows.get(refs.look_up(ref))) is None:
                raise ActionError(f"{ref} is not a row of a grid")
            return {"row": " | ".join(filter(None, seen.row.texts.values())), "column": target["column"]}
        control = dom.describe(refs.element_of(dom, ref))
        refs.check_not_stale(ref, control)
        check_in_reach(control)
        target = {"ref": ref, "name": control.name, "role": control.role}
        return target | ({"row": control.row} if control.is_in_real_row else {})


def _call() -> LastingCall:
    if (call := lasting_call.get()) is None:
        raise ActionError("A job runs only from the assistant's conversation. Take the steps one by one")
    return call


async def _query(call: LastingCall, query: str | None) -> Rows:
    if query is None:
        return Rows([], [[]])
    table = await call.tables.query(query)
    if not table.rows:
        raise ActionError("for_each gives no rows")
    rows = Rows(list(table.columns), list(map(list, table.rows)))
    if len(rows.cells) > MOST_ROWS or len(jsondata.encode(rows)) > MOST_ROW_CHARACTERS:
        limit = f"{MOST_ROWS:,} rows and {MOST_ROW_CHARACTERS:,} characters"
        raise ActionError(f"for_each gives more than a job's limit of {limit}. Use LIMIT and OFFSET for several jobs")
    return rows


async def _agreed_rows(call: LastingCall, query: str | None, digest: str) -> Rows:
    """The rows that the card showed: from the tab if it still has them, and else by the same query."""
    if _digest(text := call.cache() or "") != digest:
        call.cache(text := jsondata.encode(await _query(call, query)))
    if _digest(text) != digest:
        progress = Ledger.read(call.resumed).account() if call.resumed else ""
        raise ActionError(f"for_each no longer gives the rows that the user allowed, so the job ended. {progress}")
    return Rows(*jsondata.decode(text))


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()
