"""The same requests, by hand and through the tools, for users with different permissions."""

import json

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission, User

from tests.django.back_office.people import Person

PRODUCT, LIST = "depot.product", "/admin/depot/product/"
TEAPOT, MUG, SAFE, OAR = PKS = 9001, 9002, 9003, 9004
EVERYTHING = [f"{verb}_{model}" for verb in ("view", "add", "change", "delete") for model in ("product", "variant")]
PEOPLE = {
    "boss": lambda: Person("boss", tenant="", is_superuser=True),
    "manager": lambda: Person("manager", *EVERYTHING),
    "southerner": lambda: Person("southerner", *EVERYTHING, tenant="south"),
    "editor": lambda: Person("editor", "change_product", "view_variant"),
    "clerk": lambda: Person("clerk", "add_product"),
    "reader": lambda: Person("reader", "view_product"),
    "stranger": lambda: Person("stranger"),
}
NEW = {"name": "Jug", "sku": "J1", "price": "3"}
#: For each request: the row, what a person types for it, and who succeeds.
SAVES = {
    "a price": ({"pk": TEAPOT, "price": 12.5}, {"price": "12.5"}, "boss manager editor"),
    "an invalid price": ({"pk": TEAPOT, "price": -1}, {"price": "-1"}, ""),
    "a locked record": ({"pk": MUG, "price": 1}, {"price": "1"}, ""),
    "another tenant's record": ({"pk": OAR, "price": 1}, {"price": "1"}, "boss southerner"),
    "another tenant's category": ({"pk": TEAPOT, "category": "Boats"}, {"category": "9003"}, "boss"),
    "a read-only field": ({"pk": TEAPOT, "approval": "mine"}, {"approval": "mine"}, "boss"),
    "an excluded field": ({"pk": TEAPOT, "cost": "1"}, {"cost": "1"}, ""),
    "every kind of field": (
        {"pk": TEAPOT, "labels": ["Sale"], "State": "on sale", "is_fragile": "no", "released": "2031-01-02T03:04"},
        {"labels": "9002", "state": "s", "is_fragile": [], "released_0": "2031-01-02", "released_1": "03:04"},
        "boss manager editor",
    ),
    "a line": ({"pk": TEAPOT, "variants": [{"pk": 9001, "stock": 1}]}, {"variants-0-stock": "1"}, "boss manager"),
    "a new line": ({"pk": TEAPOT, "variants": [{"name": "XL"}]}, {"variants-1-name": "XL"}, "boss manager"),
    "no line": (
        {"pk": TEAPOT, "variants": [{"pk": 9001, "delete": True}]},
        {"variants-0-DELETE": "on"},
        "boss manager",
    ),
    "a new record": (NEW | {"category": "Garden"}, NEW | {"category": "9002"}, "boss manager clerk"),
    "a new record with a line": (
        NEW | {"category": 9002, "variants": [{"name": "XL", "stock": 2}]},
        NEW | {"category": "9002", "variants-0-name": "XL", "variants-0-stock": "2"},
        "boss manager",
    ),
}


@pytest.fixture(params=PEOPLE)
def person(request):
    return PEOPLE[request.param]()


@pytest.fixture
def outcome_of(restock, depot):
    """Gives what some work has made of the depot and the History, or None if it changed neither."""

    def outcome_of(work):
        before = depot()
        work()
        outcome = depot(), [entry.get_change_message() for entry in LogEntry.objects.order_by("pk")]
        if outcome == (before, []):
            return None
        restock()
        return outcome

    return outcome_of


def marked(outcome):
    return outcome and (outcome[0], [f"{message} Made through the assistant.".strip() for message in outcome[1]])


def test_both_save_the_same(person, outcome_of):
    for request, (row, typed, allowed) in SAVES.items():
        url = f"{LIST}{row['pk']}/change/" if "pk" in row else f"{LIST}add/"
        by_hand = outcome_of(lambda: person.submit(url, typed))  # noqa: B023
        assert outcome_of(lambda: person.save(PRODUCT, row)) == marked(by_hand), (request, person.result)  # noqa: B023
        assert bool(by_hand) == (person.user.username in allowed.split()), request


def test_both_delete_the_same(person, outcome_of):
    for pk in (TEAPOT, MUG, OAR):
        by_hand = outcome_of(lambda: person.client.post(f"{LIST}{pk}/delete/", {"post": "yes"}))  # noqa: B023
        assert outcome_of(lambda: person.do("admin_delete", model=PRODUCT, pks=[pk])) == marked(by_hand)  # noqa: B023


def test_both_run_the_same_actions(person, outcome_of):
    for pk in (TEAPOT, OAR):
        posted = {"action": "put_on_sale", "index": 0, "_selected_action": pk}
        by_hand = outcome_of(lambda: person.client.post(LIST, posted))  # noqa: B023
        by_tool = outcome_of(lambda: person.do("admin_action", model=PRODUCT, action="put_on_sale", pks=[pk]))  # noqa: B023
        assert by_tool == (by_hand and (by_hand[0], ["Ran “Put on sale”. Made through the assistant."]))


def test_both_show_the_same_but_for_secrets(person):
    pages = [person.client.get(url) for url in (LIST, *(f"{LIST}{pk}/change/" for pk in PKS))]
    by_hand = "".join(page.content.decode() for page in pages if page.status_code == 200)
    fields = ("sku", "note", "approval", "cost", "api_token", "variants")
    by_tool = json.dumps([person.do("admin_find", model=PRODUCT, fields=[name]) for name in ("name", *fields)])
    for name in ("Teapot", "Mug", "Safe", "Oar"):
        assert (name in by_tool) == (name in by_hand)
        for text in (f"{field}-of-{name}" for field in fields):
            assert (text in by_tool) == (text in by_hand and "token" not in text), text


@pytest.mark.parametrize(
    "filters", [{"price__gte": 20}, {"category__name": "Kitchen"}, {"cheap": "yes"}, {"owner__email__contains": "@"}]
)
def test_both_filter_the_same(filters):
    person = PEOPLE["reader"]()
    page, found = person.client.get(LIST, filters), person.do("admin_find", model=PRODUCT, filters=filters)
    by_hand = [each.pk for each in page.context_data["cl"].result_list] if page.status_code == 200 else None
    assert ([row[0] for row in found["rows"]] if "rows" in found else None) == by_hand
    assert bool(by_hand) == ("owner__email__contains" not in filters)


def test_what_a_user_is_not_shown_cannot_be_filtered_sorted_or_searched_by():
    person = PEOPLE["reader"]()
    for asked in ({"filters": {"cost__startswith": "c"}}, {"order": ["-cost"]}, {"filters": {"api_token__gt": "a"}}):
        assert "does not let this user filter or sort" in person.do("admin_find", model=PRODUCT, **asked)["detail"]
    assert person.find(PRODUCT, search="api_token-of") == []
    # The list names the safe, but its page is closed.
    found = person.find(PRODUCT, filters={"note__startswith": "note"}, order=["name"])
    assert ([row["record"] for row in found], person.result["row_count"]) == (["Mug", "Teapot"], 2)


def test_nobody_reads_a_password_hash_or_a_session(boss):
    boss.user.set_password("correct horse")
    User.objects.create(username="ann", password=boss.user.password)
    tries = [{"fields": ["password"]}, {"filters": {"password__startswith": "md5"}}, {"order": ["password"]}]
    assert not any("rows" in boss.do("admin_find", model="auth.user", **each) for each in tries)
    assert "rows" not in boss.do("admin_find", model=PRODUCT, filters={"owner__password__startswith": "md5"})
    assert "password" not in boss.do("admin_describe", model="auth.user")["fields"]
    assert "sessions.session" not in boss.do("admin_describe")["models"]


def test_staff_who_may_change_users_cannot_give_themselves_more():
    person = Person("hr", "change_user", "change_group")
    person.user.groups.add(own := Group.objects.create(name="HR"))
    me, admins = person.user.pk, Group.objects.create(name="Admins")
    power = Permission.objects.get(codename="delete_product").pk
    for model, row in [
        ("auth.user", {"pk": me, "is_superuser": True}),
        ("auth.user", {"pk": me, "groups": [admins.name]}),
        ("auth.user", {"pk": me, "user_permissions": [power]}),
        ("auth.group", {"pk": own.pk, "permissions": [power]}),
    ]:
        assert "only a superuser" in person.save(model, row)["message"]
    assert person.save("auth.user", {"pk": me, "first_name": "Pat"})["changed"] == 1
    assert User.objects.get(pk=me).get_all_permissions() == {"auth.change_user", "auth.change_group"}


def test_a_rule_that_lives_in_a_view_holds(boss):
    """Django's admin of users lets nobody add one who may not also change one."""
    row = {"username": "new", "usable_password": False}
    assert Person("adder", "add_user").save("auth.user", row)["reason"] == "forbidden"
    assert boss.save("auth.user", row)["added"] == 1
    assert not User.objects.get(username="new").has_usable_password()
    assert (boss.undo(), User.objects.filter(username="new").exists()) == (None, False)


def test_a_middleware_that_guards_the_admin_guards_the_tools(boss):
    boss.client.defaults["HTTP_X_NETWORK"] = "outside"
    assert (boss.client.get(LIST).status_code, boss.do("admin_find", model=PRODUCT)["reason"]) == (403, "forbidden")


def test_a_site_can_narrow_the_tools():
    person = Person("boss", is_superuser=True, assistant="/narrow")
    assert list(person.do("admin_describe")["models"]) == ["auth.group", "auth.user", "depot.part"]
    assert "There is no model" in person.do("admin_find", model=PRODUCT)["detail"]
    assert person.save("auth.group", {"name": "New"})["reason"] == "unsupported"
