"""Giving a page the conversation's files, judged by the bytes that the page and its server get."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.page.conftest import SHOW
from tests.e2e.page.hands import ref_in, without_refs
from tests.support.assisted import Assisted, assisted_page
from tests.support.counting_server import counting_writes
from tests.support.files import PDF, PNG
from tests.support.page_assistant import assistant_head
from tests.support.provider_server import chat_reply

FILES = {
    "a.png": PNG,
    "b.pdf": PDF,
    "prices.csv": "Item;Price\r\nCafé;4,50\r\n".encode("cp1252"),
    "letter.docx": b"PK\x03\x04\x14\0 no workbook",
}
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
# The site would let every fill go unasked. `take` is what a page does that keeps files in a list of its own.
HEAD = """<meta charset=utf-8><script>
window.pageOptions = {ask: (step) => step.action === "fill_fields" ? false : undefined};
window.take = (files) => { log.push(...files); document.body.append(" " + [...files].map((file) => file.name)) };
window.upload = (files, query = "") => fetch("/upload" + query, {method: "POST", body: files[0]});
</script>"""
GOT = "return Promise.all(FILES.map(async (f) => [f.name, f.type, [...new Uint8Array(await f.arrayBuffer())]]))"


@pytest.fixture(scope="module")
def _hands(browser, shared_site):
    with assisted_page(browser, shared_site, HEAD) as hands:
        hands.attach(FILES)
        hands.choosers = []
        hands.page.on("filechooser", lambda chooser: hands.choosers.append(chooser))
        yield hands


@pytest.fixture
def show(_hands):
    def show(html):
        _hands.tab.js(SHOW, {"html": html, "realTime": True})
        _hands.read()
        return _hands

    yield show
    assert (_hands.choosers, [each for each in _hands.tab.take_problems() if "413" not in each]) == ([], [])


@pytest.fixture(scope="module")
def server(shared_site):
    with counting_writes(shared_site) as writes:
        yield writes


def got(hands, files="[...log]"):
    return [(name, kind, bytes(data)) for name, kind, data in hands.tab.js(GOT.replace("FILES", files))]


def fill_only(hands, value, confirm=True):
    """Fill the page's last control."""
    ref = re.findall(r"\[ref=(e\d+)\]", hands.outline)[-1]
    return hands.call("fill_fields", {"fields": [{"ref": ref, "value": value}]}, confirm)


def test_an_input_gets_the_very_bytes_after_a_yes_and_undo_gives_back_the_users_own_choice(show):
    hands = show("""<form role=search onsubmit="return false"><label>Papers <input type=file id=papers multiple required></label>
        <button>Send</button></form>""")
    hands.page.locator("#papers").set_input_files({"name": "own.txt", "mimeType": "text/plain", "buffer": b"own"})
    assert '- button "Papers" [file] [multiple] [required] [ref]: own.txt' in without_refs(hands.read())
    names = ["prices.csv", "letter.docx"]
    assert hands.fill({"Papers": names}, confirm=False).response["status"] == "declined"
    assert got(hands, "[...papers.files]") == [("own.txt", "text/plain", b"own")]

    outcome = hands.fill({"Papers": names})
    assert 'files "prices.csv", "letter.docx", and may upload them' in outcome.card["prompt"]
    assert [(row["before"], row["after"]) for row in outcome.card["preview"]] == [(["own.txt"], names)]
    assert (outcome.result["fields"][0]["value"], "message" in outcome.result["fields"][0]) == (names, False)
    assert got(hands, "[...papers.files]") == [
        ("prices.csv", "text/csv", FILES["prices.csv"]),
        ("letter.docx", DOCX, FILES["letter.docx"]),
    ]
    assert [row["after"] for row in hands.click("button", "Send", confirm=False).card["preview"]] == [names]
    assert hands.undo()["ok"]
    assert got(hands, "[...papers.files]") == [("own.txt", "text/plain", b"own")]
    assert hands.fill({"Papers": ""}).result["fields"][0]["value"] == []


TAKES = 'type=file onchange="take(this.files)"'
DROPS = 'ondragover="event.preventDefault()" ondrop="take(event.dataTransfer.files)"'
MAKES = (
    "const input = Object.assign(document.createElement('input'), {type: 'file', onchange: () => take(input.files)})"
)
#: The markup, its one line in the outline, and whether the card says that something is pressed.
WIDGETS = {
    "a label": (f"<label>Photo <input {TAKES} hidden></label>", 'button "Photo" [file]', False),
    "a label as a button": (
        f"<label role=button>Photo <input {TAKES} style='position: absolute; clip-path: inset(50%)'></label>",
        'button "Photo" [file]',
        False,
    ),
    "a button around it": (f"<span role=button><input {TAKES} hidden>Photo</span>", 'button "Photo" [file]', False),
    "a box around it": (
        f"<div tabindex=0><input {TAKES} accept=image/* hidden><p>Drop some files here</p></div>",
        'generic "Drop some files here" [file] [accept=image/*]',
        False,
    ),
    "a button beside it": (
        f"<input {TAKES} id=pick hidden><button onclick='pick.click()'>Choose a file</button>",
        'button "Choose a file" [file]',
        True,
    ),
    "an input made on a click": (f'<button onclick="{MAKES}; input.click()">Upload</button>', 'button "Upload"', True),
    "a late showPicker": (
        f'<a href=# onclick="{MAKES}; setTimeout(() => input.showPicker(), 200); return false">Attach</a>',
        'link "Attach"',
        True,
    ),
    "a drop zone": (f"<div {DROPS}><p>Drag an image here</p></div>", 'generic "Drag an image here" [file]', False),
    "a drop zone with no sign": (f"<div {DROPS} style='cursor: pointer'>Inbox</div>", 'generic "Inbox"', False),
}


@pytest.mark.parametrize("kind", WIDGETS)
def test_each_kind_of_widget_is_one_line_and_gets_the_file(show, kind):
    html, line, presses = WIDGETS[kind]
    hands = show(html)
    assert without_refs(hands.outline) == f"- {line} [ref]"
    outcome = fill_only(hands, "a.png")
    assert (outcome.response["status"], got(hands)) == ("ok", [("a.png", "image/png", PNG)])
    assert ["This presses" in each for each in outcome.questions] == [presses]


@pytest.mark.parametrize(
    ("html", "value", "words", "asks"),
    [
        (f"<input {TAKES} accept='image/*, .csv'>", "b.pdf", 'accepts only "image/*, .csv"', False),
        (f"<input {TAKES}>", ["a.png", "b.pdf"], "takes one file", False),
        (f"<input {TAKES}>", "/etc/passwd", 'The files are: ["a.png", "b.pdf"', False),
        (f"<input {TAKES} webkitdirectory>", "a.png", "takes a folder", False),
        (f"<span role=button><input {TAKES} hidden disabled>Photo</span>", "a.png", "disabled", False),
        ("<button onclick='log.push(1)'>Delete upload</button>", "a.png", "is not a field", False),
        ("<button onclick='log.push(1)'>Mark as paid</button>", "a.png", "is not a field", False),
        ("<form onsubmit='log.push(1); return false'><button>Upload</button></form>", "a.png", "is not a field", False),
        (f"<button onclick=\"{MAKES}; input.accept = '.pdf'; input.click()\">Upload</button>", "a.png", "accepts only", True),
        (f"<input {TAKES} id=pick data-pagehand=off hidden><button onclick='pick.click()'>Upload</button>", "a.png", "private", True),
        ("<button>Upload</button>", "a.png", "opened no file chooser", True),
        ("<p ondragover='event.preventDefault()' ondrop='event.preventDefault()'>Drop files", "a.png", "Nothing there takes", True),
        ("<input type=file onchange=\"value = ''\">", "a.png", "no sign of having kept it", True),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) and value[0] != "<" else "",
)  # fmt: skip
def test_what_must_not_or_does_not_take_the_file_fails_with_the_cause(show, html, value, words, asks):
    hands = show(html)
    outcome = fill_only(hands, value)
    assert (outcome.response["ok"], bool(outcome.questions), hands.tab.js("return log")) == (False, asks, [])
    assert words.replace(", ", ",") in outcome.response["message"].replace(", ", ",")


def test_a_click_that_opens_a_chooser_says_so_and_its_button_then_takes_a_file(show):
    hands = show(f"<input {TAKES} id=pick hidden><button onclick='pick.click()'>Me</button>")
    assert "use fill_fields on the same ref" in hands.click("button", "Me").result["notes"][0]
    hands.choosers.clear()
    assert (hands.fill({"Me": "a.png"}).response["status"], len(got(hands))) == ("ok", 1)


def test_an_upload_that_starts_at_once_is_a_write_of_the_step_and_has_no_undo(show, server):
    hands = show("""<label>Note <input id=note></label><label>Now <input type=file onchange="upload(files); value = ''"></label>
        <label>Small <input type=file onchange="upload(files, '?status=413')"></label>""")
    outcome = hands.fill({"Note": "Hello", "Now": "b.pdf"})
    assert (len(outcome.questions), [each.body for each in server.take(1)]) == (1, [PDF])
    assert outcome.result["requests"] == [{"method": "POST", "path": "/upload", "status": 200}]
    offered = hands.undoable()
    assert ('Changed 1 field: "Note"' in offered, hands.undo()["ok"], hands.tab.js("return note.value")) == (
        True,
        True,
        "",
    )

    refused = hands.fill({"Small": "b.pdf"})
    assert (refused.response["reason"], len(server.take(1))) == ("write_failed", 1)
    assert not any("Small" in label for label in hands.undoable())


def test_undo_does_not_claim_a_file_back_that_the_page_has_kept(show):
    hands = show(f"<input {TAKES}>")
    assert fill_only(hands, "a.png").response["ok"]
    assert (hands.undo()["ok"], "still shows the file" in hands.tab.take_problems()[0]) == (False, True)


def test_a_call_from_outside_the_conversation_gets_no_file(show):
    hands = show(f"<label>Photo <input {TAKES}></label>")
    call = {"name": "fill_fields", "args": {"fields": [{"ref": hands.ref("button", "Photo"), "value": "a.png"}]}}
    response = hands.tab.js("return runtime.execute(arg, {confirm: () => true})", call)
    assert (response["reason"], got(hands)) == ("no_file", [])


def test_a_sites_own_action_gives_a_file_only_once_it_is_confirmed(show):
    hands = show(f"<input {TAKES} id=photo>")
    hands.tab.js("""const page = await api.createPageHelpers(), run = (_, ctx) => page.fill("#photo", "a.png", ctx);
        runtime.register([{name: "unasked", run}, {name: "asked", policy: "confirm", run}])""")
    assert (hands.call("unasked").response["ok"], got(hands)) == (False, [])
    assert (hands.call("asked").response["ok"], len(got(hands))) == (True, 1)


def test_a_job_uploads_each_rows_file_once_though_the_file_sends_its_form(site, new_tab, provider):
    head = assistant_head(provider)
    sent = site.page(
        "<button onclick=\"localStorage.kept = +(localStorage.kept ?? 0) + 1; this.after('Filed')\">Keep</button>", head
    )
    form = f"""<form method=post enctype=multipart/form-data action="/upload?status=303&to={sent}">
        <label>Scan title <input name=title></label><label>Scan <input type=file name=scan onchange="form.submit()"></label>"""
    steps = [
        {"do": "open", "value": (address := site.page(form, head))},
        {"do": "fill", "target": {"name": "Scan title"}, "value": {"column": "name"}},
        {"do": "fill", "target": {"name": "Scan"}, "value": {"column": "name"}},
        {"do": "click", "target": {"name": "Keep"}},
        {"do": "expect", "value": "Filed"},
    ]
    with counting_writes(site) as writes:
        (hands := Assisted(new_tab().open(address), provider)).attach({"a.png": PNG, "b.pdf": PDF})
        rows = "SELECT 'a.png' AS name UNION SELECT 'b.pdf'"
        outcome = hands.call("run_steps", {"title": "File the scans", "for_each": rows, "steps": steps})
        assert (outcome.result["done"], len(outcome.questions)) == (2, 1), outcome.response
        assert 'The page gets your files "a.png", "b.pdf"' in outcome.questions[0]
        assert [(PNG in each.body, PDF in each.body) for each in writes.take(2)] == [(True, False), (False, True)]
    assert hands.tab.js("return localStorage.kept") == "2"


def test_the_user_can_name_another_file_on_the_card(panel_page, provider):
    chat = panel_page("<label>Photo <input type=file id=photo></label>").mount()
    outline = chat.js("""runtime.register(await api.createPageActions());
        for (const name of ["a.txt", "b.bin"]) await panel.attach(new File([name, new Uint8Array(name === "b.bin" ? 9 : 0)], name));
        return (await runtime.execute({name: "read_page"})).result.outline""")
    expect(chat.root.get_by_text("can give “b.bin” to the page, but cannot read it")).to_be_visible()
    fields = [{"ref": ref_in(outline, "button", "Photo"), "value": "a.txt"}]
    provider.queue(chat_reply(calls=[("fill_fields", {"fields": fields})]), chat_reply("Given."))
    chat.ask("Upload it")
    chat.button("Edit").click()
    chat.card.get_by_role("radio", name="b.bin").press("Space")
    chat.page.keyboard.press("Enter")
    expect(chat.card).to_contain_text('your file "b.bin"')
    chat.button("Allow").click()
    chat.answered("Given.")
    assert chat.js("return [photo.files[0].name, photo.files[0].size]") == ["b.bin", 14]
