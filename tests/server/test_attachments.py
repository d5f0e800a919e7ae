"""The routes for attached files."""

from datetime import UTC, datetime, timedelta

from tests.server.support import client_for, events_of, post_turn, refusal, running
from tests.support.files import PNG, as_base64

PATH = "/conversations/c1/attachments"


async def upload(client, name="a.png", data=PNG, path=PATH, **options):
    return await client.post(path, json={"name": name, "data": as_base64(data)}, **options)


async def test_a_download_is_never_a_page_and_only_its_owner_gets_it(host, client):
    file = (await upload(client, 'é"; x=.html')).json()
    place = {"params": {"id": file["id"]}}
    answer = await client.get(PATH, **place)
    names = ("content-type", "x-content-type-options", "content-disposition", "content-security-policy")
    assert (answer.content, *(answer.headers[name] for name in names)) == (
        PNG,
        "image/png",
        "nosniff",
        "attachment; filename*=UTF-8''%C3%A9%22%3B%20x%3D.html",
        "sandbox; default-src 'none'",
    )
    assert refusal(await client.get("/conversations/c2/attachments", **place)) == (404, "NOT_FOUND")
    async with client_for(client.base_url, "user-2") as other:
        assert refusal(await other.get(PATH, **place)) == (404, "NOT_FOUND")
        assert refusal(await post_turn(other, input="Go", messageId="m1", attachments=[file["id"]])) == (
            404,
            "NOT_FOUND",
        )
        await other.delete(PATH, **place)
    host.script("Seen.")
    events_of(await post_turn(client, input="Go", messageId="m1", attachments=[file["id"]]))
    await client.delete(PATH, **place)
    assert (await client.get(PATH, **place)).content == PNG


async def test_an_upload_is_checked_as_other_writes_are(client):
    assert refusal(await upload(client, headers={"origin": "https://elsewhere.example"})) == (403, "FORBIDDEN")
    async with client_for(client.base_url, None) as nobody:
        assert refusal(await upload(nobody)) == (401, "UNAUTHENTICATED")
    assert refusal(await client.post(PATH, json={"name": "a", "data": "é"})) == (400, "BAD_REQUEST")
    largest = PNG.ljust(5_000_000, b"\0")
    assert (await upload(client, data=largest)).json()["size"] == 5_000_000
    assert refusal(await upload(client, data=largest + b"\0")) == (413, "TOO_LARGE")


async def test_files_go_with_an_old_conversation_and_with_their_user(host):
    async with running(app := host.app()) as url, client_for(url) as client:
        sent, unsent = [
            (await upload(client, path=f"/conversations/{each}/attachments")).json()["id"] for each in ("c1", "c2")
        ]

        async def statuses():
            return [
                (await client.get(f"/conversations/{each}/attachments", params={"id": id})).status_code
                for each, id in (("c1", sent), ("c2", unsent))
            ]

        host.script("Seen.")
        events_of(await post_turn(client, input="Go", messageId="m1", attachments=[sent]))
        await app.delete_older(datetime.now(UTC) + timedelta(days=1))
        assert await statuses() == [404, 200]
        await app.delete_user("user-1")
        assert await statuses() == [404, 404]
