"""The Django app under runserver, on SQLite, in a site with gzip, ATOMIC_REQUESTS and a login wall."""

import json
import shutil

import httpx
import pytest

from pagehand.server.routes.handlers import ROUTES
from tests.assistant.support import until
from tests.django.support import (
    Site,
    approve,
    calling,
    leave_once_started,
    result_of,
    signed_in,
    undo_while_someone_writes,
)
from tests.server.support import HELLO, events_of, refusal
from tests.support.files import as_base64


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("django"))
    site.manage("migrate")
    with site.serving("runserver") as (site.url, _):
        yield site


async def test_the_storage_contract(site):
    async with httpx.AsyncClient(timeout=200, verify=False) as client:
        assert (await client.get(f"{site.url}/contract")).text == "kept"


async def test_the_tag_is_shown_to_staff_only_and_keeps_text_as_text(site):
    async with signed_in(site.url, "ann") as ann, signed_in(site.url, "guest") as guest:
        assert 'data-assistant="/assistant"' in ann.tag
        assert 'data-label="Ask &quot;me&quot;" src="/static/pagehand/pagehand.js" data-page-actions>' in ann.tag
        assert guest.tag == ""
        ann.cookies.clear()
        assert (await ann.get(f"{site.url}/page")).text == ""


async def test_every_route_refuses_a_stranger_and_a_user_who_is_not_allowed(site):
    async with signed_in(site.url, "guest") as guest, signed_in(site.url, "gone") as stranger:
        del stranger.cookies["sessionid"]
        for route in ROUTES:
            asked = route.method, route.path.format(id="c1")
            assert refusal(await guest.request(*asked, json=HELLO)) == (403, "FORBIDDEN"), asked
            assert refusal(await stranger.request(*asked, json=HELLO)) == (401, "UNAUTHENTICATED"), asked


async def test_a_write_needs_the_csrf_token_and_our_own_origin(site):
    async with signed_in(site.url, "bo") as client:
        for headers in ({"x-csrftoken": ""}, {"origin": "https://other.example"}):
            refused = await client.post("/turns", json=HELLO, headers=headers)
            assert (refusal(refused), "Reload the page" in refused.json()["message"]) == ((403, "FORBIDDEN"), True)
            assert (await client.delete("/conversations/c1", headers=headers)).status_code == 403
        assert (await client.get("/conversations")).json() == {"conversations": []}
        assert refusal(await client.get("/turns")) == (405, "BAD_REQUEST")
        too_large = await client.post("/turns", json=HELLO | {"input": "x" * 4_000_000})
        assert refusal(too_large) == (413, "TOO_LARGE")


async def test_a_search_finds_only_the_users_own_text(site):
    search = {"text": "zoe", "conversationIds": ["c1"]}
    async with signed_in(site.url, "seeker") as client, signed_in(site.url, "other") as other:
        events_of(await client.post("/turns", json=HELLO))
        events_of(await client.post("/turns", json=HELLO | {"input": "Ask Zoë", "messageId": "m2"}))
        assert (await client.post("/search", json=search)).json() == {"excerpts": {"c1": "Ask Zoë"}}
        assert (await other.post("/search", json=search)).json() == {"excerpts": {}}


async def test_a_large_file_becomes_a_table_that_only_its_owner_can_query(site):
    file = {"name": "Notes.csv", "data": as_base64(("Note,Count\n" + f"{'x' * 1000},2\n" * 3000).encode())}
    async with signed_in(site.url, "tab") as client, signed_in(site.url, "other") as other:
        attached = (await client.post("/conversations/c1/attachments", json=file)).json()
        events_of(await client.post("/turns", json=HELLO | {"attachments": [attached["id"]]}))
        query = {"sql": "SELECT sum(Count) FROM notes"}
        events_of(await client.post("/turns", json=calling("query_tables", **query)))
        [result] = (await client.get("/conversations/c1?start=4&end=5")).json()["record"]["messages"]
        refused = await other.post("/conversations/c1/tables/query", json=query)
    assert json.loads(result["content"])["rows"] == [[6000]]
    assert (refusal(refused), "has no tables" in refused.json()["message"]) == ((400, "BAD_REQUEST"), True)


async def test_plain_tools_and_hooks_use_the_orm_and_get_djangos_user(site):
    async with signed_in(site.url, "cy") as client:
        events = events_of(await client.post("/turns", json=calling("whoami"), headers={"accept-language": "de"}))
        refused = await client.post("/turns", json=HELLO | {"input": "Too much"})
        [result] = (await client.get("/conversations/c1?start=2&end=3")).json()["record"]["messages"]
    assert json.loads(result["content"]) == ["cy", ["auth.change_user"], "de", False]
    assert [event["label"] for event in events if event["type"] == "tool_started"] == ["Look among 0 others"]
    assert (refusal(refused), refused.json()["message"]) == ((403, "REFUSED"), "No more today, cy.")
    await until(lambda: "turn_completed cy" in site.log)


async def test_a_user_who_is_no_longer_allowed_cannot_approve(site):
    async with signed_in(site.url, "di") as client, signed_in(site.url, "ed") as other:
        asked = events_of(await client.post("/turns", json=calling("rename", to="Di")))[-1]
        assert refusal(await approve(other, asked)) == (409, "APPROVAL_INVALID")
        await client.get(f"{site.url}/me/demote")
        assert refusal(await approve(client, asked)) == (403, "FORBIDDEN")
    assert "renamed Di" not in site.log


async def test_only_its_owner_with_the_permission_can_run_a_reversal(site):
    async with signed_in(site.url, "ida") as client, signed_in(site.url, "jo") as other:
        asked = events_of(await client.post("/turns", json=calling("rename", to="Ida")))[-1]
        seen = (await approve(client, asked)).text + (await client.get("/conversations/c1")).text
        path, undo = "/conversations/c1/reverse", {"callId": asked["callId"]}
        assert "restore_name" not in seen
        assert refusal(await other.post(path, json=undo)) == (404, "NOT_FOUND")
        forged = await client.post(path, json=undo | {"name": "restore_name", "args": {"to": "Forged"}})
        assert refusal(forged) == refusal(await client.post(f"{path}/claim", json=undo)) == (400, "BAD_REQUEST")
        await client.get(f"{site.url}/me/restrict")
        refused = await client.post(path, json=undo)
        assert (refusal(refused), refused.json()["message"]) == (
            (403, "FORBIDDEN"),
            "You are not allowed to undo this step.",
        )
        assert (await client.get(f"{site.url}/me/show")).json() == {"name": "Ida"}
    async with signed_in(site.url, "ida") as client:  # Signing in gives the permission back.
        assert (await client.post(path, json=undo)).json()["undone"] == [asked["callId"]]


@pytest.mark.parametrize("reversal", ["clear_group", "clear_group_async"])
async def test_a_write_during_an_undo_waits_for_it_and_is_kept(site, reversal):
    async with signed_in(site.url, "kim") as client:
        assert (await undo_while_someone_writes(site, client, reversal))["ok"]


async def test_djangos_own_errors_reach_the_model_as_plain_words(site):
    async with signed_in(site.url, "lu") as client:
        client.headers["accept-language"] = "en-gb"
        denied, missing, invalid = [(await result_of(client, "fail", how=how))[2] for how in ("denied", "missing", "")]
        assert (await result_of(client, "delete_everyone"))[2]["reason"] == "unsupported"
    assert (denied["reason"], denied["detail"]) == ("forbidden", "Not in en-gb.")
    assert missing["detail"] == "Group matching query does not exist."
    assert invalid["detail"] == "name: Ensure this value has at most 150 characters (it has 200)."


def test_a_tool_that_asks_must_say_who_may_use_it(site):
    program = """
import pagehand.django
from pagehand.assistant import tool
try:
    pagehand.django.urls(model=None, system_prompt="Help.", tools=[tool(lambda: None, name="wipe")])
except Exception as error:
    print(repr(error))"""
    assert "ImproperlyConfigured('Tool \\'wipe\\' must say who may use it" in site.manage("shell", "-c", program)


async def test_the_tag_finds_an_assistant_in_a_namespace_and_takes_the_sites_nonce(site):
    async with signed_in(site.url, "mo") as client:
        assert 'data-assistant="/shops/north/help"' in (await client.get(f"{site.url}/shops/north/page")).text
        assert events_of(await client.post(f"{site.url}/shops/north/help/turns", json=HELLO))
        assert (await client.get(f"{site.url}/page?nonce")).text.count('nonce="n0nce"') == 3


async def test_a_database_that_is_away_gives_503_as_json_until_it_is_back(site):
    database = site.folder / "site.db"
    # Django 5.2's login wall reads the session before any view is called, and fails in its own way.
    with Site(site.folder, SITE_WITHOUT_WALL="").serving("runserver") as (url, _):
        async with signed_in(url, "ned") as client:
            aside = database.rename(site.folder / "aside")
            database.mkdir()
            try:
                answers = [
                    await client.request(route.method, route.path.format(id="c1"), json=HELLO) for route in ROUTES
                ]
            finally:
                database.rmdir()
                aside.rename(database)
            assert {(*refusal(answer), answer.json()["retryable"]) for answer in answers} == {(503, "STORAGE", True)}
            assert events_of(await client.post("/turns", json=HELLO))[-1]["type"] == "turn_completed"


async def test_it_streams_through_gzip_and_a_dropped_stream_is_not_a_stop(site):
    async with signed_in(site.url, "flo") as client:
        await leave_once_started(client, calling("wait", name="flo"))
    (site.folder / "flo").touch()
    await until(lambda: "turn_completed flo" in site.log)


async def test_a_deleted_user_leaves_no_row_even_in_the_middle_of_a_turn(site):
    async with signed_in(site.url, "gil") as client:
        before = (await client.get(f"{site.url}/rows")).json()
        events_of(await client.post("/turns", json=calling("rename", to="Gil") | {"conversationId": "c2"}))
        await leave_once_started(client, calling("wait", name="gil"))
        assert (await client.get(f"{site.url}/rows")).json() == [before[0] + 2, before[1] + 4, before[2] + 1]
        await client.get(f"{site.url}/me/delete")
        (site.folder / "gil").touch()
        await until(lambda: "turn_failed gil" in site.log)
        assert (await client.get(f"{site.url}/rows")).json() == before


@pytest.mark.peers
async def test_old_conversations_are_deleted_by_a_command(site):
    async with signed_in(site.url, "hal") as client:
        events_of(await client.post("/turns", json=HELLO))
        assert "Conversations deleted: 0" in site.manage("pagehand_delete_older", "1")
        site.manage("pagehand_delete_older", "0")
        assert (await client.get(f"{site.url}/rows")).json()[:2] == [0, 0]


@pytest.mark.peers
def test_the_migrations_are_complete_and_a_check_names_a_missing_bundle(site):
    said = site.manage("makemigrations", "pagehand", "--check", "--dry-run")
    assert "pagehand.W001" in said
    assert "manage.py pagehand_bundle" in said
    (site.folder / "pagehand_bundle").mkdir()
    (site.folder / "pagehand_bundle/pagehand.js").touch()
    assert "no issues" in site.manage("check")
    shutil.rmtree(site.folder / "pagehand_bundle")
