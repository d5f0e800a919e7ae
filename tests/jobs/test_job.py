"""A job from its card to its result, with the real client and server."""

import asyncio
import json

import pytest

from tests.assistant.client.world import in_world
from tests.assistant.support import call
from tests.jobs.office import ADD, Office, answer, job, numbers


def response(world, position=-1):
    return json.loads([message for message in world.messages if message.role == "tool"][position].content)


def counts(world):
    return [response(world)["result"][key] for key in ("done", "failed", "unknown", "not_run")]


@in_world
async def test_one_yes_covers_the_rows_on_the_card_and_one_undo_reverses_them(world):
    page = await (office := Office(world)).start(job(150))
    [question] = page.state.questions
    assert (question.steps, question.table["rows"][-1], question.editable) == (["Run “Add” with n: [n]"], [150], False)
    assert await answer(page, leave_out=[0, 2]) == "Run the job “Add numbers” for 150 rows?"
    assert office.saved == [2, *range(4, 151)]
    assert (counts(world), response(world)["result"]["left_out_by_user"]) == ([148, 0, 0, 0], 2)
    assert [(step.status, step.label) for step in page.state.steps] == [("ok", "Add numbers: 148 rows are done.")]
    await page.chat.undo()
    assert (office.saved, page.steps) == ([], ["undone"])
    assert not any(text for name, text in page.memory.items() if name.startswith("lasting"))


@in_world
async def test_a_no_runs_nothing(world):
    page = await (office := Office(world)).start(job(3))
    await answer(page, "reject")
    assert (office.saved, page.steps) == ([], ["declined"])


@pytest.mark.parametrize(("decision", "saved"), [("approve", [2, 3, 4]), ("reject", [2])])
@in_world
async def test_the_first_row_can_be_tried_alone(world, decision, saved):
    page = await (office := Office(world)).start(job(4))
    await answer(page, leave_out=[0], try_first=True)
    assert office.saved == [2]
    assert await answer(page, decision) == "The first row is done. Go on with 2 more rows?"
    assert office.saved == saved


@in_world
async def test_a_failed_row_is_skipped_and_the_outcomes_are_a_table(world):
    rest = call("query_tables", sql="SELECT row, outcome, message, n FROM job_rows WHERE outcome <> 'done'")
    page = await (office := Office(world, refused=[2, 4])).start(job(5), rest)
    await answer(page)
    assert page.state.questions[0].table == {"columns": ["n"], "rows": [[2]], "start": 1}
    assert await answer(page) == "Row 2 failed. The page said: “2 is taken” Go on with the next row?"
    await answer(page, "reject")
    assert office.saved == [1, 3]
    assert (response(world, 0)["ok"], response(world, 0)["result"]["table"]) == (False, "job_rows")
    assert "job_rows" in json.dumps(response(world, 0))
    assert (
        '[[2,"failed","2 is taken",2],[4,"failed","4 is taken",4],[5,"not_run",null,5]]' in world.messages[-2].content
    )
    assert page.state.steps[0].label == "Add numbers: 2 rows are done. 2 rows failed. 1 row was not run."


@in_world
async def test_pause_waits_after_the_present_row_also_across_a_reload_and_stop_lets_it_finish(world):
    page = await (office := Office(world)).start(job(9))
    running = asyncio.ensure_future(answer(page))
    await asyncio.sleep(1.2)
    assert page.state.steps[0].progress.message == "Row 3 of 9. About 3 seconds left."
    assert page.state.can_pause
    page.chat.pause()
    await running
    page = await office.reload(page).open()
    assert office.saved == [1, 2, 3]
    running = asyncio.ensure_future(answer(page))
    await asyncio.sleep(0.1)
    await page.chat.stop()
    assert await running == "The job is paused. Add numbers: 3 rows are done. 6 rows were not run."
    assert (office.saved, counts(world), page.state.steps[0].reason) == ([1, 2, 3, 4], [4, 0, 0, 5], "stopped")


@pytest.mark.parametrize("goes_on", [True, False])
@in_world
async def test_a_job_whose_tab_was_closed_is_offered_in_another_or_told_to_the_model(world, goes_on):
    page = await (office := Office(world)).start(job(5))
    other = await office.open().open()
    await page.chat.decide(page.state.questions[0].id, "approve")
    await asyncio.sleep(1.25)
    page.close()
    await asyncio.sleep(20)
    assert office.saved == [1, 2, 3]
    assert "2 rows are done. 1 row may have been saved." in other.state.questions[0].prompt
    if goes_on:
        await answer(other)
        assert (await answer(other)).startswith("Row 3 may or may not have been saved")
        assert (office.saved, counts(world)) == ([1, 2, 3, 4, 5], [4, 0, 1, 0])
    else:
        await other.say("How far did it get?")
        assert "1-2 done, 3 unknown, 4-5 not_run" in response(world)["progress"]


@pytest.mark.parametrize(
    ("steps", "query", "words"),
    [
        ([{"do": "click", "target": {"name": "Save"}}], numbers(2), "the last step must be an expect or a call"),
        ([{"do": "fill", "value": 1}], None, "Step 1 (fill) takes exactly: target, value"),
        ([{"do": "click", "target": {"role": "button"}}], None, "either a ref or a name"),
        ([{"do": "press", "target": {"name": "a"}, "value": "F5"}], None, "needs one of these keys"),
        ([{"do": "expect", "value": " "}], None, "not empty"),
        (ADD, None, "there is no for_each"),
        (ADD, "SELECT 1 AS N", 'names the column "n", and for_each gives only ["N"]'),
        (ADD, "SELECT 1 AS n WHERE 0", "gives no rows"),
        (ADD, numbers(10_001), "limit of 10,000 rows"),
        (ADD, "DROP TABLE x", "x"),
        ([{"do": "call", "name": "run_steps"}], None, "not one of the site's own actions"),
        (
            [{"do": "open", "value": {"column": "n"}}, *ADD],
            "SELECT 'https://evil.example' AS n",
            "only addresses of this",
        ),
    ],
)
@in_world
async def test_a_job_that_could_not_run_gets_no_card(world, steps, query, words):
    arguments = {"title": "Try", "steps": steps} | ({"for_each": query} if query else {})
    page = await (office := Office(world)).start(call("run_steps", **arguments))
    assert (page.state.questions, office.saved) == ([], [])
    assert words in response(world)["message"]


@in_world
async def test_rows_that_change_while_the_user_is_asked_are_not_run(world):
    arguments = {"title": "Try", "for_each": "SELECT random() % 1000000000 AS n", "steps": ADD}
    page = await (office := Office(world)).start(call("run_steps", **arguments))
    await answer(page)
    assert (office.saved, page.state.steps[0].reason) == ([], "stale")
