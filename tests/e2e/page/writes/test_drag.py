"""`drag` on lists that use the browser's own drag and drop, each in its own way. `order` is the page's own state."""

import pytest

from tests.e2e.page.hands import without_refs

LIST = """<ul id=fruit></ul><div id=bin>Bin</div><script>
var order = ["Apple", "Banana", "Cherry", "Date"];
var draw = () => fruit.innerHTML = order.map((name, at) => `<li draggable=true id=${name}>${at + 1}. ${name}`).join("");
fruit.ondragstart = (event) => event.dataTransfer.setData("text/plain", event.target.id);
fruit.ondragover = bin.ondragover = (event) => event.preventDefault();
bin.ondrop = (event) => { order = order.filter((name) => name !== event.dataTransfer.getData("text/plain")); draw() };
fruit.ondrop = (event) => {
  const name = event.dataTransfer.getData("text/plain"), over = event.target.id, box = event.target.getBoundingClientRect();
  const rest = order.filter((each) => each !== name), put = (at) => order = rest.toSpliced(at, 0, name);
  log.push("drop");
  DROP;
  draw();
};
draw()</script>"""
IN_ITS_PLACE = "put(order.indexOf(over))"


def page(drop=IN_ITS_PLACE):
    return LIST.replace("DROP", drop)


def drag(hands, name, where, place, confirm=True):
    def ref(words):
        return hands.read(find=words).rpartition("[ref=")[2].partition("]")[0]

    return hands.call("drag", {"ref": ref(name), "to": ref(place)} | ({"where": where} if where else {}), confirm)


def letters(hands):
    return "".join(name[0] for name in hands.tab.js("return order"))


@pytest.mark.parametrize(
    ("drop", "drops"),
    [
        (IN_ITS_PLACE, 3),
        ("put(rest.indexOf(over) + (event.clientY > box.top + box.height / 2))", 3),
        ("put(over === 'fruit' ? 9 : rest.indexOf(over))", 4),
    ],
    ids=["in the place of", "by halves", "always before"],
)
def test_an_item_lands_where_it_was_meant_to_however_the_list_reads_a_drop(show, drop, drops):
    hands = show(page(drop))
    for move, expected in [
        (("Apple", "before", "Date"), "BCAD"),
        (("Date", "after", "Banana"), "BDCA"),
        (("Cherry", None, "Banana"), "CBDA"),
    ]:
        outcome = drag(hands, *move)
        assert (outcome.response.get("message"), letters(hands), len(outcome.questions)) == (None, expected, 1)
    assert len(hands.tab.js("return log")) == drops


def test_it_asks_in_plain_words_and_a_no_moves_nothing(show):
    hands = show(page())
    question = drag(hands, "Apple", "after", "Cherry", confirm=False).question
    assert (question["prompt"], question["undoable"]) == ('Move "1. Apple" to just after "3. Cherry"?', False)
    assert drag(hands, "Apple", "before", "Banana").question is None
    assert (letters(hands), hands.tab.js("return log")) == ("ABCD", [])
    assert (drag(hands, "Cherry", None, "Bin").response["ok"], letters(hands)) == (True, "ABD")


@pytest.mark.parametrize(
    ("drop", "words", "expected"),
    [
        ("", "did not move it", "ABCD"),
        (
            "const old = order; put(order.indexOf(over)); setTimeout(() => (order = old, draw()), 300)",
            "did not",
            "ABCD",
        ),
        ("order = order.map((each) => each === name ? over : each === over ? name : each)", "Other items", "CBAD"),
        (f"{IN_ITS_PLACE}; post('/order?status=409')", "409", "BCAD"),
    ],
    ids=["ignored", "taken back", "swapped", "not saved"],
)
def test_a_drag_that_did_not_do_what_was_asked_is_no_success(show, drop, words, expected):
    hands = show(page(drop))
    response = drag(hands, "Apple", "after", "Cherry").response
    assert (response["ok"], words in response["message"], letters(hands)) == (False, True, expected), response


def test_a_move_that_the_server_refuses_in_words_is_not_sent_again(show, server):
    assert drag(show(page("post('/order')")), "Apple", "after", "Cherry").response["reason"] == "not_moved"
    assert len(server.take()) == 1


def test_where_the_site_does_not_ask_a_write_is_still_held(show, server):
    hands = show(page(f"{IN_ITS_PLACE}; post('/order')"), "{ask: (step) => step.action !== 'drag'}")
    outcome = drag(hands, "Apple", "after", "Cherry", confirm=False)
    assert ("POST /order" in outcome.question["prompt"], outcome.response["ok"], server.take()) == (True, False, [])
    hands.tab.js("bin.dataset.pagehand = 'ask'")
    assert drag(hands, "Date", "into", "Bin", confirm=False).question["prompt"] == 'Move "4. Date" into "Bin"?'


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("Apple.textContent = 'Plum'", "stale"),
        ("Cherry.textContent = 'Plum'", "stale"),
        ("Cherry.remove()", "gone"),
        ("Apple.ariaDisabled = true", "disabled"),
        ("Cherry.dataset.pagehand = 'off'", "gone"),
        ("document.body.insertAdjacentHTML('beforeend', '<div style=\"position: fixed; inset: 0\">')", "covered"),
    ],
)
def test_it_is_refused_as_a_click_is_even_after_the_yes(show, change, reason):
    hands = show(page())
    args = {"ref": hands.ref("listitem .draggable.", "1. Apple"), "to": hands.ref("listitem .draggable.", "3. Cherry")}
    script = f"return runtime.execute({{name: 'drag', args: arg}}, {{confirm: () => ({change}, true)}})"
    assert (hands.tab.js(script, args)["reason"], hands.tab.js("return log")) == (reason, [])


def test_what_can_be_dragged_has_a_ref_and_what_only_shows_a_hand_has_none(show):
    hands = show("""<style>i, .card, .map, header { cursor: grab }</style>
        <div><div class=card>One</div><div class=card>Two</div></div>
        <table><tr><td><i>⠿</i><td>Three<tr><td><i>⠿</i><td>Four</table>
        <div class=map>A map</div><div role=dialog aria-label=Note><header>Title</header><p>Text</div>""")
    assert [line.strip() for line in without_refs(hands.read()).splitlines() if "draggable" in line] == [
        "- listitem [draggable] [ref]: One",
        "- listitem [draggable] [ref]: Two",
        "- row [draggable] [ref]: ⠿ | Three",
        "- row [draggable] [ref]: ⠿ | Four",
    ]
