"""On pages made of random controls, handlers and delays: no write arrives without a yes, and no `ok` is untrue."""

import json
import random

import pytest

CONTROLS = {
    "tab": ("<button role=tab id=ID>ID</button>", "click", lambda hands, name, yes: hands.click("tab", name, yes)),
    "button": ("<button id=ID>ID</button>", "click", lambda hands, name, yes: hands.click("button", name, yes)),
    "link": ("<a href=#/view id=ID>ID</a>", "click", lambda hands, name, yes: hands.click("link", name, yes)),
    "hover": (
        "<button id=ID>ID</button>",
        "mouseenter",
        lambda hands, name, yes: hands.click("button", name, yes, how="hover"),
    ),
    "key": ("<button id=ID>ID</button>", "keyup", lambda hands, name, yes: hands.press("button", name, "Escape", yes)),
    "search": (
        "<input type=search id=ID aria-label=ID>",
        "input",
        lambda hands, name, yes: hands.fill({name: "a"}, yes),
    ),
    "field": ("<input id=ID aria-label=ID>", "change", lambda hands, name, yes: hands.fill({name: "a"}, yes)),
}
SENDERS = ["post(URL)", "xhr('PATCH', URL)", "fetch(new Request(URL, {method: 'DELETE'})).catch(() => {})"]
DELAYS = [
    "WORK",
    "Promise.resolve().then(() => { WORK })",
    "inAnotherTask(() => { WORK })",
    "setTimeout(() => { WORK }, MS)",
    "fetch('/icon.svg').then(() => { WORK })",
]
REVERTS = ["ID.value = ''", "ID.replaceWith(Object.assign(ID.cloneNode(), {value: '', onchange: ID.onchange}))"]


def random_control(rng, name):
    """Gives its markup, how to take its step, whether its write fails, and whether it puts its old value back."""
    kind = rng.choice(list(CONTROLS))
    markup, event, act = CONTROLS[kind]
    status, reverts = rng.choice([200, 200, 204, 403, 500]), kind == "field" and rng.random() < 0.6
    work = rng.choice(SENDERS).replace("URL", json.dumps(f"/{name}?status={status}"))
    for delay in rng.choices(DELAYS, k=2):
        work = delay.replace("WORK", work).replace("MS", str(rng.choice([0, 30, 200, 500])))
    script = f"ID.addEventListener('{event}', (e) => {{ e.preventDefault(); {work} }}, {{once: true}});"
    if reverts:
        script += f"ID.onchange = () => setTimeout(() => {{ {rng.choice(REVERTS)} }}, {rng.choice([0, 100, 300])})"
    return f"<div>{markup}</div><script>{script}</script>".replace("ID", name), act, status >= 400, reverts


@pytest.mark.parametrize("seed", range(8))
def test_no_write_arrives_without_a_yes_and_no_ok_is_untrue(show, server, seed):
    rng = random.Random(seed)
    controls = {name: random_control(rng, name) for name in (f"item{seed}{letter}" for letter in "abcdef")}
    hands = show("".join(markup for markup, *_ in controls.values()))
    for name, (markup, act, fails, reverts) in controls.items():
        says_yes = rng.random() < 0.6
        outcome = act(hands, name, says_yes)
        assert outcome.questions, markup
        assert [each.path for each in server.take()] == [f"/{name}"] * says_yes, markup
        # A fill may type a value again that the page has taken away, so the field itself says whether it stayed.
        later = "await new Promise((resolve) => setTimeout(resolve, 1000)); return window[arg].value"
        is_lost = reverts and hands.tab.js(later, name) != "a"
        assert outcome.response["ok"] == (says_yes and not fails and not is_lost), markup
