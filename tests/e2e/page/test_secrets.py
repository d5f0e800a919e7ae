"""No secret reaches the model, a card or the audit, and none is filled in."""

import pytest

from tests.e2e.page.hands import without_refs

SECRET = "471193"
BOXES = "".join(f'<input maxlength=1 value={digit} aria-label="Digit {n}">' for n, digit in enumerate(SECRET, 1))


@pytest.mark.parametrize(
    "html",
    [
        f"<input type=password aria-label=Word value={SECRET}>",
        f"<input autocomplete='billing cc-number' aria-label=Number value={SECRET}>",
        f"<input autocomplete=one-time-code aria-label=Number value={SECRET}>",
        f"<select autocomplete=cc-exp-year aria-label=Year><option>{SECRET}</select>",
        f"<input style='-webkit-text-security: disc' aria-label=Word value={SECRET}>",
        f"<input name=newPassword aria-label=New value={SECRET}>",
        f"<label>Sign-in code <input value={SECRET}></label>",
        f"<label>CVC <input value={SECRET}></label>",
        f"<input data-pagehand=private aria-label=Salary value={SECRET}>",
        f"<textarea class=hush aria-label=Diary>{SECRET}</textarea>",
        f"<div contenteditable aria-label='Recovery code'>{SECRET}</div>",
        f"<fieldset><legend>Sign-in code</legend>{BOXES}</fieldset>",
        f"<p>Enter the code that we sent to your phone</p><div>{BOXES}</div>",
        "<input type=file aria-label=Passport data-pagehand=private>",
    ],
)
def test_a_secret_field_has_no_value_and_no_ref(show, html):
    lines = show(html, "{private: '.hush'}").read().splitlines()
    fields = [line for line in lines if not line.startswith(("- text:", "- group"))]
    assert fields
    assert all(line.endswith(" [private]") for line in fields), lines
    assert SECRET not in "".join(lines)


@pytest.mark.parametrize("label", ["Postal code", "Discount code", "Passenger", "Shipping", "Card title", "Secretary"])
def test_an_ordinary_field_is_not_taken_for_a_secret(show, label):
    hands = show(
        f"<label>Password <input type=password></label><label>{label} <input maxlength=6 value=12 autocomplete=new-password></label>"
    )
    assert without_refs(hands.read()).endswith(f'"{label}" [ref]: 12')


def test_private_text_gets_out_by_no_route(show):
    hush = f"<span data-pagehand=private>{SECRET}</span>"
    hands = show(f"""
        <input type=hidden value={SECRET}><p>Balance {hush}</p><p id=p data-pagehand=private><b id=b>{SECRET}</b><button>{SECRET}</button></p>
        <div role=dialog aria-labelledby=b><h2>Card {hush}</h2>
        <form onsubmit="said.innerHTML = 'Paid ' + p.outerHTML; return false" aria-labelledby=p>
          <input id=word type=password value={SECRET}><input id=off data-pagehand=off value={SECRET}>
          <label>Memo {hush}<input aria-describedby="b word" aria-invalid=true aria-errormessage=b></label>
          <div><span class=hush>{SECRET}</span><input id=unnamed></div>
          <select aria-label=Account><option>Main<option data-pagehand=private selected>{SECRET}</select>
          <div contenteditable aria-label=Letter>Dear {hush}</div>
          <table><tr><td>Visa {hush}<td><button aria-labelledby="word off self" id=self>Pay {hush}</button></table>
        </form></div><p id=said role=status></p><script>unnamed.value = word.value = "x"; word.value += {SECRET}</script>""",
        "{private: '.hush'}",
    )  # fmt: skip
    assert "Balance [private]" in hands.read()
    hands.fill({"Memo": "Rent"})
    assert hands.click("button", "Pay").result["said"] == ["Paid"]
    assert hands.read(find=SECRET) == ""
    assert SECRET not in "".join(hands.told[:-1])


@pytest.mark.parametrize(
    "reveal",
    [
        "word.type = 'text'",
        "word.replaceWith(Object.assign(document.createElement('input'), {id: 'word', value: word.value, ariaLabel: 'Key'}))",
    ],
)
def test_a_password_stays_secret_once_revealed_even_before_the_first_read(show, reveal):
    hands = show("")
    hands.tab.js(f"document.body.innerHTML = '<input id=word type=password aria-label=Key value={SECRET}>'")
    hands.tab.js(reveal)
    assert hands.read() == '- textbox "Key" [private]'


def test_a_field_that_has_become_secret_is_left_to_the_user(show):
    hands = show("<input id=key aria-label=Answer>")
    hands.read()
    hands.tab.js(f"key.type = 'password'; key.value = '{SECRET}'")
    outcome = hands.fill({"Answer": "guess"})
    assert (outcome.response["reason"], outcome.question) == ("private", None)
    assert "Ask the user" in outcome.response["message"]
    assert hands.tab.js("return key.value") == SECRET
    assert SECRET not in "".join(hands.told)


def test_a_token_in_the_address_is_left_out(show):
    hands = show(f"<script>history.replaceState(0, '', '?page=2&reset_token={SECRET}#access_token={SECRET}')</script>")
    assert hands.call("read_page").result["url"].endswith("?page=2&reset_token=[private]#access_token=[private]")


KEY = "4eC39HqLyjWDarjtT1zdp7dc"
LIVE = f"sk_{'live'}_{KEY}"


def test_a_key_is_secret_by_its_label_or_its_shape_wherever_it_stands(show):
    labels = ["Secret access key", "Token", "API key (production)", "Private key (PEM)", "SSN", "Connection string"]
    hands = show(f"""
        {"".join(f"<label>{label} <input value={KEY}></label>" for label in labels)}
        <input name=token aria-label=A value={KEY}><input aria-label=B value={LIVE}>
        <input type=url aria-label=C value="https://a.example/?sig={KEY}"><textarea aria-label=D>DB_PASSWORD={KEY}</textarea>
        <p>Use {LIVE[:8]}<b>{KEY}</b> here<dl><dt>API key<dd><code>{KEY}</code><dt>Order<dd>SO-10422031</dl>
        <p><b>SSN:</b> 078-05-1120<p><a href=/x>https://a.example/in?next=%2F%3Fjwt%3D{KEY}</a>
        <select aria-label=Keys><option>{LIVE}</select><p id=said role=status></p>
        <table><tr><th>Name<th>Token<th><tr><td>deploy-2031<td>{KEY}<td>
          <button title={LIVE} onclick="said.textContent = document.title = 'New {LIVE}'">Renew</button></table>""")
    outline = hands.read()
    assert outline.count('" [private]') == 10
    for kept in ("Use [private] here", "SO-10422031", "row: deploy-2031 | [private]"):
        assert kept in outline
    outcome = hands.click("button", "Renew")
    assert outcome.result["said"] == [outcome.result["title"]] == ["New [private]"]
    assert KEY not in "".join(hands.told)
    assert "SSN: [private]" in outline
