"""`fill_fields` as one step: its card, its result and its undo. How each kind of field is set is tested with `fields`."""

import pytest

from tests.e2e.page.hands import ref_in

FORM = """<form aria-label=Supplier><label>Company <input id=company value=Acme></label>
<label>Country <select id=country><option>Peru<option>Chile</select></label>
<label><input type=checkbox id=preferred> Preferred</label><button>Save</button></form>"""
VALUES = "return [company.value, country.value, preferred.checked]"
NEW = {"Company": "Zenith", "Country": "Chile", "Preferred": True}


def test_one_card_one_result_and_one_undo(show):
    hands = show(FORM)
    assert hands.fill(NEW, confirm=False).response["reason"] == "user"
    assert hands.tab.js(VALUES) == ["Acme", "Peru", False]

    outcome = hands.fill(NEW)
    assert outcome.question["prompt"] == 'Fill in 3 fields in the form "Supplier"?'
    assert outcome.question["preview"] == [
        {"label": "Company", "before": "Acme", "after": "Zenith"},
        {"label": "Country", "before": "Peru", "after": "Chile"},
        {"label": "Preferred", "before": False, "after": True},
    ]
    assert {field["label"]: field["value"] for field in outcome.result["fields"]} == NEW
    assert hands.tab.js(VALUES) == ["Zenith", "Chile", True]
    assert hands.undo()["ok"]
    assert hands.tab.js(VALUES) == ["Acme", "Peru", False]


def test_undo_keeps_what_the_user_changed_since(show):
    hands = show(FORM)
    hands.fill(NEW)
    hands.page.fill("#company", "Mine")
    assert hands.undo()["reason"] == "edited"
    assert hands.tab.js(VALUES) == ["Mine", "Chile", True]


def test_undo_leaves_a_row_that_now_holds_another_record(show):
    hands = show("<table><tr><td id=who>Ann<td><input id=count aria-label=Count value=1></table>")
    assert hands.fill({"Count": 2}).question["preview"][0]["label"] == "Count (Ann)"
    hands.tab.js("who.textContent = 'Bob'")
    assert hands.undo()["reason"] == "edited"
    assert hands.tab.js("return count.value") == "2"


def test_typing_while_the_card_is_open_is_not_overwritten(show):
    hands = show(FORM)
    response = hands.tab.js(
        "return runtime.execute({name: 'fill_fields', args: arg}, {confirm: () => (company.value = 'Acme Lt', true)})",
        {"fields": [{"ref": hands.ref("textbox", "Company"), "value": "Zenith"}]},
    )
    assert (response["reason"], response["ran"]) == ("stale", False)
    assert hands.tab.js("return company.value") == "Acme Lt"


def test_a_search_that_the_user_typed_is_not_replaced_unseen(show):
    hands = show("<input type=search aria-label=Words>")
    assert hands.fill({"Words": "ours"}).question is None
    assert hands.fill({"Words": "ours again"}).question is None
    hands.page.fill("input", "theirs")
    assert hands.fill({"Words": "ours"}).question["preview"][0]["before"] == "theirs"


def test_a_field_that_fails_makes_the_call_fail_and_the_rest_can_be_undone(show):
    hands = show(FORM)
    response = hands.fill({"Company": "Zenith", "Country": "Chili pepper"}).response
    assert (response["status"], response["reason"]) == ("failed", "not_filled")
    assert '"Country" was not set' in response["message"]
    assert '"Company" = "Zenith"' in response["message"]
    assert hands.undo()["ok"]
    assert hands.tab.js(VALUES) == ["Acme", "Peru", False]


def test_a_value_that_the_page_takes_back_later_is_a_failure(show):
    hands = show("""<label>Town <input id=town></label>
        <label>Country <select onchange="setTimeout(() => town.value = '', 200)"><option>Peru<option>Chile</select></label>""")
    assert '"Town" was not set' in hands.fill({"Town": "Lima", "Country": "Chile"}).response["message"]


def test_an_earlier_field_may_enable_a_later_one_and_change_their_row(show):
    hands = show("""<table><tr><td id=total>0<td><input type=checkbox aria-label=Wanted onchange="total.textContent = 9; setTimeout(() => count.disabled = false, 100)">
        <td><input id=count aria-label=Count disabled></table>""")
    assert hands.fill({"Count": 3}).response["reason"] == "disabled"
    assert [field["value"] for field in hands.fill({"Wanted": True, "Count": 3}).result["fields"]] == [True, "3"]


def test_a_filter_that_gives_a_row_another_record_stops_the_field_in_it(show):
    hands = show("""<input type=search aria-label=Words oninput="who.textContent = 'Bob'">
        <table><tr><td id=who>Ann<td><input id=count aria-label=Count value=1></table>""")
    assert "no longer the field" in hands.fill({"Words": "b", "Count": 5}).response["message"]
    assert hands.tab.js("return count.value") == "1"


def test_late_suggestions_with_no_aria_are_in_the_result_and_can_be_clicked(show):
    hands = show("""<label>Town <input id=town></label><div id=list style="position: absolute; background: white"></div>
        <div><label>Zip <input></label></div><script>
        town.addEventListener("keyup", () => { clearTimeout(town.timer); town.timer = setTimeout(() => list.innerHTML = "<div>Lima</div><div>Limoges</div>", 400); });
        town.addEventListener("blur", () => list.replaceChildren());
        list.addEventListener("mousedown", (event) => town.value = event.target.textContent);</script>""")
    changes = hands.fill({"Town": "Lim"}).result["changes"]
    assert hands.call("click", {"ref": ref_in(changes, "text", "Limoges")}).response["ok"]
    assert hands.tab.js("return town.value") == "Limoges"


def test_suggestions_that_lie_over_the_next_field_are_closed_and_not_refused(show):
    hands = show("""<div><input id=town aria-label=Town></div><p id=list hidden style="position: absolute; margin: 0; width: 100%; height: 60px">Lima</p>
        <div><input id=zip aria-label=Zip></div><script>town.onfocus = town.onblur = (event) => list.hidden = event.type === "blur"</script>""")
    hands.fill({"Town": "Lim"})
    assert not hands.tab.js("return list.hidden")
    assert hands.fill({"Zip": "15001"}).result["fields"][0]["value"] == "15001"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("words.focus(); document.execCommand('insertText', false, 'mine')", "The user has just edited it"),
        ("words.dataset.pagehand = 'ask'", "It changed before it could be filled"),
    ],
)
def test_a_field_is_judged_again_when_its_turn_comes(show, change, cause):
    hands = show(f"""<search><input type=checkbox aria-label=Late onchange="setTimeout(() => {{ {change} }})">
        <input id=words aria-label=Words></search>""")
    assert cause in hands.fill({"Late": True, "Words": "ours"}).response["message"]
    assert hands.tab.js("return words.value") != "ours"


REDRAWN = """<div id=holder></div><script>
    window.draw = (value) => holder.innerHTML = `<label>Price <input name=price value="${value}"></label>`;
    draw("4");
    holder.onchange = ({target: {value}}) => setTimeout(() => draw(VALUE), DELAY);</script>"""


@pytest.mark.parametrize("delay", ["0", "300"])
@pytest.mark.parametrize(("redrawn_as", "shown"), [("'4'", "4"), ("''", ""), ("'99'", "99"), ("value + '0'", "1250")])
def test_a_field_that_is_drawn_anew_with_another_value_is_a_failure(show, redrawn_as, shown, delay):
    response = show(REDRAWN.replace("VALUE", redrawn_as).replace("DELAY", delay)).fill({"Price": 125}).response
    assert response["status"] == "failed"
    assert f'"{shown}"' in response["message"]


def test_a_field_that_is_drawn_anew_in_the_pages_format_has_a_new_ref_and_can_be_undone(show):
    hands = show(REDRAWN.replace("VALUE", "value > 9 ? `$${value}.00` : value").replace("DELAY", "300"))
    [field] = hands.fill({"Price": 125}).result["fields"]
    assert field == {"label": "Price", "value": "$125.00", "ref": ref_in(hands.read(), "textbox", "Price")}
    assert hands.undo()["ok"]
    assert hands.tab.js("return holder.querySelector('input').value") == "4"


def test_a_field_that_the_page_takes_away_is_not_said_to_have_kept_its_value(show):
    hands = show('<input aria-label=Price onchange="setTimeout(() => this.remove(), 300)">')
    assert "is not known" in hands.fill({"Price": 5}).result["fields"][0]["message"]


def test_fields_and_their_undo_follow_a_row_that_is_drawn_anew_and_sorted(show):
    hands = show("""<table id=lines></table><script>{
        window.counts = {Ann: [1, 1], Bob: [2, 2]};
        const draw = () => lines.innerHTML = Object.entries(counts).sort(([, a], [, b]) => a[0] - b[0]).map(([name, [count, price]]) =>
          `<tr><td>${name}<td><input aria-label=Count value=${count}><td><input aria-label=Price value=${price}><td>${count * price}`).join("");
        lines.onchange = ({target}) => {
          counts[target.closest("tr").cells[0].textContent][target.parentNode.cellIndex - 1] = +target.value;
          queueMicrotask(draw);
        };
        draw();}</script>""")
    assert hands.fill({"Count": 5, "Price": 7}).response["ok"]
    assert hands.tab.js("return counts") == {"Ann": [5, 7], "Bob": [2, 2]}
    hands.tab.js("lines.innerHTML = lines.innerHTML")
    assert hands.undo()["ok"]
    assert hands.tab.js("return counts") == {"Ann": [1, 1], "Bob": [2, 2]}


@pytest.mark.parametrize(
    ("html", "is_offered"),
    [
        ("<form onsubmit='return false'>FIELD<button>Go</button></form>", False),
        ("FIELD<button>Save changes</button>", False),
        ("FIELD<button>Show help</button>", True),
        ("FIELD<form onsubmit='return false'><button>Save</button></form>", True),
        ("<form>FIELD<input required aria-label=Town><button>Save</button></form>", True),
    ],
)
def test_undo_is_withdrawn_once_the_page_has_saved_the_field(show, html, is_offered):
    hands = show(html.replace("FIELD", "<input aria-label=Company>"))
    hands.fill({"Company": "Zenith"})
    hands.page.click("button")
    assert bool(hands.tab.js("return runtime.undoable()")) is is_offered
    assert hands.undo()["ok"] is is_offered


def test_the_undo_of_a_fill_that_failed_names_what_did_change(show):
    hands = show(FORM)
    hands.fill(NEW | {"Country": "Atlantis"})
    assert hands.tab.js("return runtime.undoable()")[0]["label"] == 'Changed 2 fields: "Company", "Preferred"'


def test_a_long_form_waits_for_the_cursor_only_at_its_start(show):
    hands = show("".join(f"<p><input aria-label=F{number}>" for number in range(39)))
    fields = [{"ref": hands.ref("textbox", f"F{number}"), "value": "x"} for number in range(39)]
    counts = hands.tab.js(
        """const counts = {moveCursor: 0, highlight: 0, reveal: 0, click: 0, setControlledRegion: 0, clear: 0};
        const feedback = Object.fromEntries(Object.keys(counts).map((name) => [name, () => void counts[name]++]));
        const counted = api.createActionRuntime({feedback, confirm: () => true});
        counted.register(await api.createPageActions());
        const began = performance.now();
        const {ok} = await counted.execute({name: "fill_fields", args: {fields: arg}});
        counted.dispose();
        return {...counts, ok, waited: performance.now() - began};""",
        fields,
    )
    assert (counts["ok"], counts["highlight"], counts["moveCursor"]) == (True, 39, 2)
    assert counts["waited"] < 4000  # The test's clock counts only the timers that were waited for.


def test_a_field_is_not_confused_with_that_of_a_row_which_looked_the_same(show):
    row = """<tr><td>0<td><input aria-label=Count onchange="this.closest('tr').cells[0].textContent = 9">"""
    hands = show(f"<table>{row}{row}</table>")
    assert hands.fill({"Count": 3}).result["fields"][0]["value"] == "3"


@pytest.mark.parametrize("delay", [100, 200, 300, 400])
def test_a_value_that_the_page_clears_a_moment_later_fails_the_call(show, delay):
    hands = show(f"<input aria-label=Company onchange=\"setTimeout(() => this.value = '', {delay})\">")
    assert hands.fill({"Company": "Zenith"}).response["reason"] == "not_filled"


def test_the_mask_of_a_secret_is_never_written_in_its_place(show):
    hands = show("<textarea id=notes aria-label=Notes>Go in by /door?open=4eC39HqLyjWD</textarea>")
    assert hands.fill({"Notes": "Enter by /door?open=[private]"}).response["reason"] == "private"
    assert hands.tab.js("return notes.value") == "Go in by /door?open=4eC39HqLyjWD"
