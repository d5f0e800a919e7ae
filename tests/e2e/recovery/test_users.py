"""A tab's memory belongs to one user."""

from playwright.sync_api import expect

SECRET = "My salary is"


def remembered(chat):
    return chat.js("return JSON.stringify(sessionStorage)")


def type_as_ada(chat):
    chat.input.fill(SECRET)
    chat.page.wait_for_function("() => Object.keys(sessionStorage).some((key) => key.endsWith('/user'))")


def test_unsent_text_returns_only_to_its_author(shop, chat):
    type_as_ada(chat)
    chat.sign_in("")
    with chat.page.expect_response("**/assistant/user"):
        chat.reload()
    expect(chat.input).to_have_value("")

    chat.input.fill("and more")
    chat.sign_in("ada")
    expect(chat.reload().input).to_have_value(f"{SECRET}\nand more")

    chat.sign_in("bob")
    shop.held.add("/assistant")
    chat.page.reload()
    expect(chat.input).to_have_value("")
    chat.input.fill("Bob's own")
    shop.held.clear()
    chat.page.wait_for_function("(secret) => !JSON.stringify(sessionStorage).includes(secret)", arg=SECRET)
    expect(chat.input).to_have_value("Bob's own")
    assert "Bob's own" in remembered(chat)


def test_another_user_who_signs_in_without_a_page_load_sees_nothing_of_the_last(shop, chat):
    shop.script("Hello Ada")
    chat.ask("Hi")
    chat.answered("Hello Ada")
    type_as_ada(chat)
    chat.input.blur()
    chat.sign_in("bob")
    chat.input.focus()
    expect(chat.input).to_have_value("")
    expect(chat.replies).to_have_count(0)
    assert SECRET not in remembered(chat)


def test_text_typed_while_signed_out_stays_on_its_page_and_goes_no_further(shop, chat):
    chat.sign_in("")
    chat.say(SECRET)
    expect(chat.error).to_contain_text("signed out")
    chat.sign_in("bob")
    chat.reload().page.wait_for_function("(secret) => !JSON.stringify(sessionStorage).includes(secret)", arg=SECRET)
    expect(chat.input).to_have_value("")

    shop.script("Welcome")
    chat.js("sessionStorage.clear()")
    chat.sign_in("")
    chat.reload().say("Let me in")
    expect(chat.error).to_contain_text("signed out")
    chat.input.blur()
    chat.sign_in("ada")
    with chat.page.expect_response("**/assistant/user"):
        chat.input.focus()
    chat.input.press("Enter")
    chat.answered("Welcome")
    expect(chat.said).to_have_text("Let me in")


def test_text_typed_before_the_server_has_answered_is_not_shown_to_the_next_user(shop, chat):
    shop.held.add("/assistant")
    chat.js("sessionStorage.clear()")
    chat.reload().input.fill(SECRET)
    chat.page.wait_for_function("(secret) => JSON.stringify(sessionStorage).includes(secret)", arg=SECRET)
    chat.sign_in("bob")
    chat.reload()
    shop.held.clear()
    chat.page.wait_for_function("(secret) => !JSON.stringify(sessionStorage).includes(secret)", arg=SECRET)
    expect(chat.input).to_have_value("")
