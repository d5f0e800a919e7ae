from examples.fastapi_site.app import create_site
from pagehand.server import SqlDatabase
from tests.assistant.support import CheckedModel, call, results
from tests.server.support import client_for, events_of, running


async def test_a_visitor_signs_in_and_approves_the_deletion_of_a_note(tmp_path):
    model = CheckedModel([call("list_notes"), call("delete_note", id=9)], call("delete_note", id=2), "It is gone.")
    request = {"conversationId": "c1", "input": "Drop the dentist", "messageId": "m1"}
    database = SqlDatabase(tmp_path / "chat.db")
    async with running(create_site(model, database)) as url, client_for(url, None) as browser:
        assert (await browser.post("/assistant/turns", json=request)).status_code == 401
        await browser.post("/login", data={"name": "<visitor>"})
        events_of(await browser.post("/assistant/turns", json=request))
        assert "Notes of &lt;visitor&gt;" in (await browser.get("/")).text
        assert "Book the dentist" in (await browser.get("/notes/2")).text
        [approval] = (await browser.get("/assistant/conversations/c1")).json()["pendingApprovals"]
        assert approval["preview"] == [{"label": "Note 2", "before": "Book the dentist", "after": None}]
        decision = {"approvalId": approval["id"], "decision": "approve"}
        events_of(await browser.post("/assistant/turns", json={"conversationId": "c1", "resumeApproval": decision}))
        assert "Book the dentist" not in (await browser.get("/")).text
    await database.close()
    assert "There is no note 9" in results(model.requests[1].messages)[1]["message"]
