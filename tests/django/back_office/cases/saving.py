"""One card, one transaction and one Undo."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group
from django.db import connection, models, transaction
from django.template import RequestContext, Template
from django.test import RequestFactory

import pagehand.django
from pagehand.django.admin_tools import related
from pagehand.gate.fields import with_values
from tests.django.back_office.depot.models import Category, Crate, Part, Product, Review, Variant
from tests.django.back_office.people import Person

PRODUCT, PART, TEAPOT, OAR = "depot.product", "depot.part", 9001, 9004
JUG = {"name": "Jug", "sku": "J1", "price": 3, "category": "Garden"}


def add_parts(count, note=""):
    parts = (Part(name=f"Part {n}", code=f"P{n}", price="19.99", category_id=9001, note=note) for n in range(count))
    return Part.objects.bulk_create(parts)


def test_forty_prices_rise_under_one_card_and_go_back_with_one_undo(boss):
    pks = [part.pk for part in add_parts(41)][:40]
    boss.ask("admin_find", model=PART, filters={"pk__in": pks}, fields=["price"], **{"as": "found"})
    boss.ask("admin_save", model=PART, rows_from="SELECT pk, ROUND(price * 1.05, 2) AS price FROM found")
    assert ("save 40 records" in boss.card["prompt"], boss.card.get("preview")) == (True, None)
    assert boss.card["table"]["columns"] == ["Record", "Price, before", "Price, after"]
    assert sorted(boss.card["table"]["rows"]) == sorted([f"Part {n}", "19.99", "20.99"] for n in range(40))
    assert (Part.objects.filter(price="19.99").count(), boss.allow().result["changed"]) == (41, 40)
    assert Part.objects.filter(price="20.99").count() == 40
    entries = LogEntry.objects.filter(user=boss.user, change_message="Changed Price. Made through the assistant.")
    assert (entries.count(), boss.undo(), Part.objects.filter(price="19.99").count()) == (40, None, 41)


def test_each_value_of_a_row_has_a_field_of_the_admins_own_kind(boss):
    lines = [{"name": "Blue", "stock": 1}, {"pk": TEAPOT, "stock": 7}]
    row = {"pk": TEAPOT, "Price": 12, "category": "Garden", "is_fragile": "no", "released": "2031-05-17 14:30"}
    boss.ask("admin_save", model=PRODUCT, rows=[row | {"state": "on sale", "variants": lines}])
    fields = [(each["record"], each["label"], each["path"][2:], each["value"]) for each in boss.card["fields"]]
    assert fields == [
        ("Teapot", "Price", ["Price"], 12),
        ("Teapot", "Category", ["category"], "9002"),
        ("Teapot", "Is fragile", ["is_fragile"], False),
        ("Teapot", "Released", ["released"], "2031-05-17T14:30:00"),
        ("Teapot", "State", ["state"], "s"),
        ("Teapot › variants-of-Teapot", "Stock", ["variants", 1, "stock"], 7),
        ("Teapot › variant, no. 2", "Name", ["variants", 0, "name"], "Blue"),
        ("Teapot › variant, no. 2", "Stock", ["variants", 0, "stock"], 1),
    ]
    assert boss.card["fields"][4]["schema"]["oneOf"] == [
        {"const": "d", "title": "Draft"},
        {"const": "s", "title": "On sale"},
    ]
    # What each field starts with means the same as the model's value, so an edit of it is one that the tool takes.
    before, arguments = boss.card["preview"], boss.card["call"]["arguments"]
    boss.ask("admin_save", **with_values(arguments, [(each["path"], each["value"]) for each in boss.card["fields"]]))
    assert (boss.card["preview"], len(before)) == (before, 8)


@pytest.mark.parametrize("bad_row", [None, 700])
def test_a_spreadsheet_of_a_thousand_rows_is_saved_whole_or_not_at_all(boss, bad_row):
    lines = [f"Part {n};P{n};{n},50;{'Gardn' if n == bad_row else 'Garden'}" for n in range(1, 1001)]
    file = boss.attach("parts.csv", "\n".join(["Name;Code;Price;Category", *lines]).encode())
    boss.ask("admin_save", files=[file], model=PART, rows_from="SELECT * FROM parts")
    if bad_row:
        assert "Row 700 (Name 'Part 700'): Category: no depot.category" in boss.result["message"]
    else:
        assert boss.allow().result["added"] == Part.objects.filter(category=9002).count() == 1000
        assert (Part.objects.get(code="P7").price, boss.undo()) == (Decimal("7.50"), None)
    assert not Part.objects.exists()


def test_a_thousand_changes_are_undone(boss):
    add_parts(1000, note := "An old note of some length. " * 8 + "End")
    boss.ask("admin_find", model=PART, **{"as": "found"})
    assert boss.do("admin_save", model=PART, rows_from="SELECT pk, 'New' AS note FROM found")["changed"] == 1000
    assert (boss.undo(), Part.objects.filter(note=note).count()) == (None, 1000)


def test_a_table_tells_an_emptied_field_from_one_that_is_left_alone(boss):
    first, *others = add_parts(5, "Old")
    new = {"name": "Nut", "code": "N", "price": 2, "category": "Garden"}
    rows = [{"pk": first.pk, "note": ""}, *({"pk": part.pk, "price": 1} for part in others), new]
    table, same = boss.ask("admin_save", model=PART, rows=rows).card["table"], "no change"
    assert table["columns"][1:] == [
        "Note, before",
        "Note, after",
        "Price, before",
        "Price, after",
        "Name",
        "Code",
        "Category",
    ]
    assert [table["rows"][place] for place in (0, 1, 5)] == [
        ["Part 0", "Old", None, same, same, same, same, same],
        ["Part 1", same, same, "19.99", "1.00", same, same, same],
        ["Nut", None, "default", None, "2.00", "Nut", "N", "Garden"],
    ]


def test_many_deletions_are_a_table(boss):
    card = boss.ask("admin_delete", model=PART, pks=[part.pk for part in add_parts(6)]).card
    assert (card["table"]["rows"], "delete 6 records" in card["prompt"]) == (
        [[f"Part: Part {n}"] for n in range(6)],
        True,
    )


def test_a_unique_value_that_is_taken_before_the_card_or_after_it_is_named(boss):
    rows = [{"name": "Nut", "code": code, "price": 1, "category": "Garden"} for code in ("N", " P0 ")]
    assert boss.ask("admin_save", model=PART, rows=rows).card
    add_parts(1)
    for result in (boss.allow().result, boss.ask("admin_save", model=PART, rows=rows).result):
        assert "Row 2 (name 'Nut'): code: Part with this Code already exists" in json.dumps(result)
    assert Part.objects.count() == 1


def test_every_bad_row_is_named_and_no_card_is_shown(boss, depot):
    before = depot()
    rows = [JUG, JUG, {"pk": TEAPOT, "price": "x"}, {"pk": "none", "price": 1}, {"pk": OAR, "is_fragile": "maybe"}]
    said = boss.ask("admin_save", model=PRODUCT, rows=rows).result["message"]
    for words in (
        "4 of 5",
        "row 1 has the same sku",
        "Row 3 (pk 9001): price: Enter a number",
        "Row 4",
        "true or false",
    ):
        assert words in said
    assert depot() == before


@pytest.mark.parametrize("most_read", [100, 1])
def test_a_name_is_exact_and_an_ambiguous_one_lists_its_candidates(boss, monkeypatch, most_read):
    monkeypatch.setattr(related, "MOST_READ", most_read)
    for pk, name in [(9010, "garden"), (9011, "Kitchen"), (9012, "9002")]:
        Category.objects.create(pk=pk, name=name)
    boss.save(PRODUCT, {"pk": TEAPOT, "category": "garden"})
    assert Product.objects.get(pk=TEAPOT).category_id == 9010
    for name, keys in [("Kitchen", ("key 9001", "key 9011")), (9002, ("key 9002", "key 9012"))]:
        assert all(key in boss.save(PRODUCT, {"pk": TEAPOT, "category": name})["message"] for key in keys)
    boss.save(PRODUCT, {"pk": TEAPOT, "category_id": 9002})
    assert Product.objects.get(pk=TEAPOT).category_id == 9002


def test_fields_that_a_row_does_not_name_stay_exactly_as_they_are(boss, depot):
    Product.objects.update(note="  indented\n", released=datetime(2030, 1, 1, 1, 1, 1, 234567, UTC))
    before = depot()
    boss.save(PRODUCT, {"pk": TEAPOT, "price": 1})
    before["Teapot"][0] |= {"price": 1, "changed_by": "boss"}
    assert depot() == before


def test_defaults_slugs_and_rarer_widgets_work_as_on_the_page(boss):
    parts = add_parts(2)
    full = {
        "name": "Big crate",
        "contents": {"a": [1]},
        "parts": ["Part 0", "Part 1"],
        "is_sealed": False,
        "due": "2031-05-17",
    }
    assert boss.save("depot.crate", full, {"name": "Small"})["added"] == 2
    crate = Crate.objects.get(slug="big-crate")
    assert boss.save("depot.crate", {"pk": str(crate.pk), "name": "Bigger"}).get("changed") == 1, boss.result
    crate.refresh_from_db()
    assert (crate.contents, set(crate.parts.all()), crate.is_sealed, crate.due) == (
        {"a": [1]},
        set(parts),
        False,
        date(2031, 5, 17),
    )
    assert LogEntry.objects.latest("pk").change_message.startswith("Changed Name.")


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda: Product.objects.filter(pk=TEAPOT).update(note="Mine"),
        lambda: Variant.objects.filter(pk=9001).update(stock=9),
        lambda: Product.objects.get(pk=TEAPOT).labels.clear(),
    ],
)
def test_what_changed_after_the_card_is_not_overwritten(boss, depot, meanwhile):
    row = {"pk": TEAPOT, "price": 1, "labels": ["Sale"], "variants": [{"pk": 9001, "stock": 1}]}
    boss.ask("admin_save", model=PRODUCT, rows=[JUG, row])
    meanwhile()
    before = depot()
    assert (boss.allow().result["reason"], depot(), LogEntry.objects.count()) == ("stale", before, 0)


@pytest.mark.parametrize("step", ["save", "undo"])
def test_a_write_that_is_under_way_is_waited_for_and_not_lost(boss, step):
    boss.ask("admin_save", model=PRODUCT, rows=[{"pk": TEAPOT, "price": 1}])
    if step == "undo":
        boss.allow()
    has_written = threading.Event()

    def write():
        with transaction.atomic():
            Product.objects.filter(pk=TEAPOT).update(price=7)
            has_written.set()
            threading.Event().wait(0.7)
        connection.close()

    with ThreadPoolExecutor() as pool:
        pool.submit(write)
        has_written.wait()
        reason = boss.undo() if step == "undo" else boss.allow().result["reason"]
    assert (reason, Product.objects.get(pk=TEAPOT).price) == ("edited" if step == "undo" else "stale", 7)


def test_a_permission_that_is_gone_by_the_yes_or_by_the_undo_counts(depot):
    person = Person("editor", "change_product", "view_product")
    person.save(PRODUCT, {"pk": TEAPOT, "price": 1})
    Product.objects.update(access="locked")
    assert person.undo() == 403
    Product.objects.update(access="open")
    person.ask("admin_save", model=PRODUCT, rows=[{"pk": TEAPOT, "price": 2}])
    Person("editor", "view_product")
    assert (person.allow().result["reason"], Product.objects.get(pk=TEAPOT).price) == ("forbidden", 1)


def test_undo_puts_back_fields_lines_and_what_the_sites_code_had_set(boss, depot):
    Product.objects.filter(pk=TEAPOT).update(sku="", released=datetime(2030, 1, 1, 1, 1, 1, 234567, UTC))
    before = depot()
    changes = {"sku": "T1", "released": None, "labels": ["Sale"], "category": "Garden", "is_fragile": False}
    lines = [{"pk": 9001, "stock": 1}, {"name": "XL"}]
    boss.save(
        PRODUCT, {"pk": TEAPOT, "variants": lines} | changes, JUG | {"labels": ["New"], "variants": [{"name": "S"}]}
    )
    assert (boss.result["added"], boss.result["changed"]) == (1, 1)
    Product.objects.filter(pk=TEAPOT).update(note="Mine")
    before["Teapot"][0]["note"] = "Mine"
    assert (boss.undo(), depot()) == (None, before)


@pytest.mark.parametrize(
    "since",
    [
        lambda jug: Product.objects.filter(pk=TEAPOT).update(price=2),
        lambda jug: Product.objects.filter(pk=jug.pk).update(note="Mine"),
        lambda jug: Review.objects.create(product=jug),
        lambda jug: jug.labels.add(9001),
    ],
)
def test_undo_takes_away_nothing_that_was_done_since(boss, depot, since):
    boss.save(PRODUCT, {"pk": TEAPOT, "price": 1}, JUG)
    since(Product.objects.get(name="Jug"))
    before = depot()
    assert (boss.undo(), depot()) == ("edited", before)


def test_the_card_says_so_where_the_user_could_not_go_back(boss):
    clerk = Person("clerk", "add_product")
    assert clerk.ask("admin_save", model=PRODUCT, rows=[JUG]).card["undoable"] is False
    assert clerk.allow().undo() == "nothing"
    row = {"pk": TEAPOT, "variants": [{"pk": 9001, "delete": True}]}
    assert boss.ask("admin_save", model=PRODUCT, rows=[row]).card["undoable"] is False


def test_a_deletion_shows_all_that_goes_and_takes_nothing_that_came_later(boss):
    card = boss.ask("admin_delete", model=PRODUCT, pks=[TEAPOT]).card
    assert ("Variant: variants-of-Teapot" in json.dumps(card), card["undoable"]) == (True, False)
    Variant.objects.create(product_id=TEAPOT, name="Later")
    assert (boss.allow().result["reason"], Product.objects.count()) == ("stale", 4)
    Product.objects.update(access="open")
    assert "protected" in boss.do("admin_delete", model="depot.category", pks=[9001])["message"]


def test_an_action_that_needs_a_page_is_handed_over_and_changes_nothing(boss, depot):
    before = depot()
    result = boss.do("admin_action", model=PRODUCT, action="print_labels", pks=[TEAPOT])
    assert (result["done"], depot()) == (False, before)
    assert [each.pk for each in boss.client.get(result["link"]).context_data["cl"].result_list] == [TEAPOT]


def test_describing_a_model_gives_what_this_user_has():
    described = Person("editor", "change_product", "view_variant").do("admin_describe", model=PRODUCT)
    fields = described["fields"]
    assert (described["can"], fields["approval"]["read_only"], {"cost", "api_token"} & fields.keys()) == (
        ["view", "change"],
        True,
        set(),
    )
    assert fields["category"]["choices"] == {"9001": "Kitchen", "9002": "Garden"}
    assert (described["filters"]["cheap"], list(described["inlines"])) == ({"yes": "Under 15"}, ["variants"])
    assert (described["search"], list(described["actions"])) == (["name"], ["put_on_sale", "print_labels"])


def test_a_model_with_no_records_yet_is_described_as_it_will_be_with_some(boss):
    Group.objects.all().delete()
    before = boss.do("admin_describe", model="auth.group")
    Group.objects.create(name="Clerks")
    assert before == boss.do("admin_describe", model="auth.group")
    assert "read_only" not in before["fields"]["name"]


def test_a_card_of_new_records_says_that_they_are_added_and_names_each_once(boss):
    rows = [{"name": f"Nut {n}", "code": f"N{n}", "price": 2, "category": "Garden"} for n in range(6)]
    card = boss.ask("admin_save", model=PART, rows=rows).card
    assert (card["prompt"], card["table"]["rows"][0]) == ("Parts: add 6 records?", ["Nut 0", "N0", "2.00", "Garden"])


def test_a_name_in_another_case_is_refused_with_its_real_spelling(boss):
    assert "but one is 'Garden'" in boss.save(PRODUCT, {"pk": TEAPOT, "category": "gar den"})["message"]


def test_a_description_has_the_defaults_and_each_label_that_differs_from_its_name(boss):
    assert boss.do("admin_describe", model=PRODUCT)["defaults"]["state"] == "d"
    fields = boss.do("admin_describe", model="auth.user")["fields"]
    assert (fields["is_staff"]["label"], "label" in fields["first_name"]) == ("Staff status", False)


def test_two_hundred_models_add_nothing_to_a_request():
    def offered(count):
        site = admin.AdminSite(f"of_{count}")
        for number in range(count):
            site.register(type(f"M{count}x{number}", (models.Model,), {"__module__": Part.__module__, "Meta": Meta}))
        return json.dumps([tool.to_json() for tool in pagehand.django.AdminTools(site).tools()])

    class Meta:
        app_label, managed = "unused", False

    assert offered(200) == offered(2)


def test_a_pop_up_gets_no_second_launcher(boss):
    def tag_at(url):
        request = RequestFactory().get(url)
        request.user = boss.user
        return Template("{% load pagehand %}{% pagehand_assistant %}").render(RequestContext(request))

    assert ("data-assistant" in tag_at("/admin/"), tag_at("/admin/?_popup=1")) == (True, "")
