"""Attaching files in the panel, with the turn and the files in the page."""

import json

from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.files import CSV, PNG, as_base64
from tests.support.provider_server import chat_reply, error_reply

HAND_OVER = """
const data = new DataTransfer(), root = panel.element.shadowRoot, options = { bubbles: true, cancelable: true, composed: true };
data.items.add(new File([Uint8Array.from(atob(arg.data), (c) => c.charCodeAt(0))], arg.name, { type: "image/png" }));
if (arg.by === "paste") root.querySelector("textarea").dispatchEvent(new ClipboardEvent("paste", { ...options, clipboardData: data }));
else root.querySelector("[role=log]").dispatchEvent(new DragEvent("drop", { ...options, dataTransfer: data }));
"""


def test_files_come_by_button_paste_and_drop_outlast_a_reload_and_download_again(chat, provider):
    chat.page.on("filechooser", lambda _: None)  # Playwright needs a moment before it catches one.
    chat.page.set_viewport_size({"width": 360, "height": 560})
    chat.page.emulate_media(color_scheme="dark")
    chat.button("Attach a file").focus()
    with chat.page.expect_file_chooser() as chooser:
        chat.page.keyboard.press("Enter")
    name = "Endpoints of the warehouse, as exported on Monday.csv"
    chooser.value.set_files({"name": name, "mimeType": "application/vnd.ms-excel", "buffer": CSV.encode("utf-16")})
    expect(chat.button(f"Remove {name}")).to_be_visible()
    chat.input.fill("Half a thought")
    chat.reload().mount()
    expect(chat.button(f"Remove {name}")).to_be_visible()
    expect(chat.input).to_have_value("Half a thought")

    for by in ("paste", "drop"):
        chat.js(HAND_OVER, {"by": by, "name": f"{by}.png", "data": as_base64(PNG)})
        expect(chat.button(f"Remove {by}.png")).to_be_visible()
    chat.button("Remove drop.png").press("Enter")
    expect(chat.input).to_be_focused()
    chat.input.fill("Enter these")
    chat.js(HAND_OVER, {"by": "drop", "name": "logo.png", "data": as_base64(b"<svg onload='1'/>")})
    expect(chat.root.locator(".file-refusal")).to_contain_text("“logo.png” was not attached. HTML and SVG")
    expect(chat.input).to_have_value("Enter these")
    assert violations(chat.page, "pagehand-assistant") == []

    provider.queue(chat_reply("Entered"), chat_reply("Seen"))
    chat.input.press("Enter")
    chat.answered("Entered")
    image, words = provider.requests[0].json["messages"][1]["content"]
    assert (image["image_url"]["url"], "Zoë, 東京" in words["text"]) == (
        f"data:image/png;base64,{as_base64(PNG)}",
        True,
    )
    expect(chat.root.locator(".composer .files li")).to_have_count(0)
    with chat.page.expect_download() as download:
        chat.button(f"Download {name}").press("Enter")
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == (name, CSV.encode("utf-16"))

    assert chat.js("return panel.attach(new File(['é'], 'alone.txt'))")
    assert chat.js("return (await panel.readAttachment(panel.getState().attachments[0].id)).text()") == "é"
    chat.button("Send").click()
    chat.answered("Seen")
    assert violations(chat.page, "pagehand-assistant") == []


def test_a_host_can_take_the_button_away(panel_page):
    chat = panel_page().mount("attachments: false")
    chat.js(HAND_OVER, {"by": "drop", "name": "a.png", "data": as_base64(PNG)})
    chat.frames()
    expect(chat.button("Attach a file")).to_be_hidden()
    assert chat.js("const { attachments, uploading } = panel.getState(); return [...attachments, ...uploading]") == []


def test_a_file_stays_with_its_draft_while_another_conversation_is_open(chat, provider):
    provider.queue(chat_reply("Hello"))
    chat.ask("Earlier")
    chat.answered("Hello")
    chat.button("New conversation").click()
    chat.input.fill("Half a thought")
    assert chat.js("return panel.attach(new File(['a'], 'a.txt'))")
    chat.button("Past conversations").click()
    chat.root.locator(".choose").click()
    expect(chat.button("Remove a.txt")).to_have_count(0)
    expect(chat.input).to_have_value("")

    chat.reload().mount().answered("Hello")
    for _ in range(2):
        chat.button("New conversation").click()
        expect(chat.button("Remove a.txt")).to_be_visible()
        expect(chat.input).to_have_value("Half a thought")


def test_the_model_knows_where_the_user_is_and_the_user_which_file_it_does_not_see(chat, provider):
    refusal = error_reply(400, "At most 1 image(s) may be provided in one prompt.")
    provider.otherwise = lambda sent: refusal if sent.body.count(b"data:image") > 1 else chat_reply("Seen")
    chat.js("document.title = 'Order 7'; history.replaceState(null, '', '?order=7&apikey=hunter2')")
    for count, name in enumerate(("old.png", "new.png"), 1):
        chat.js(HAND_OVER, {"by": "drop", "name": name, "data": as_base64(PNG)})
        expect(chat.button(f"Remove {name}")).to_be_visible()
        chat.ask("Look")
        expect(chat.replies).to_have_count(count)
        chat.idle()
    expect(chat.root.locator(".aside").filter(has_text="refuses the file “old.png”")).to_be_visible()

    assert all("400" in problem for problem in chat.tab.take_problems())
    told = provider.requests[0].json["messages"][1]["content"][-1]["text"]
    page = json.loads(told.splitlines()[1])["page"]
    assert (page["title"], page["url"].partition("?")[2]) == ("Order 7", "order=7&apikey=[private]")
    assert page["user"] == chat.js("""return {
        today: `${new Date().toLocaleDateString("en", { weekday: "long" })} ${new Date().toLocaleDateString("sv")}`,
        timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
        language: navigator.language,
    }""")
