"""Admins that come with packages from PyPI: django-unfold, django-taggit, django-mptt and django-oauth-toolkit."""

import json

import pytest
from django.contrib import admin
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application
from taggit.models import Tag

from tests.django.back_office.library.models import Book, Genre


@pytest.fixture(autouse=True)
def _library():
    for model in (Book, Genre, Tag, AccessToken, Application):
        model.objects.all().delete()
    Genre.objects.create(name="Crime", parent=Genre.objects.create(name="Fiction"))


def test_every_model_is_described_and_listed(boss):
    models = boss.do("admin_describe")["models"]
    assert len(models) >= len(admin.site._registry) - 1
    for model in models:
        assert "view" in boss.do("admin_describe", model=model).get("can", ()), boss.result
        boss.find(model)


def test_a_themed_admin_with_tags_and_an_inline(boss):
    row = {"title": "Emma", "genre": "Crime", "tags": ["old", "long read"], "chapters": [{"title": "One"}]}
    assert boss.save("library.book", row | {"bought": "2031-05-17 14:30"}).get("added") == 1, boss.result
    added, book = boss.call_id, Book.objects.get()
    assert boss.save("library.book", {"pk": book.pk, "title": "Persuasion"}).get("changed") == 1, boss.result
    assert (set(book.tags.names()), book.chapters.count(), boss.undo()) == ({"old", "long read"}, 1, None)
    boss.save("library.book", {"pk": book.pk, "tags": ["new"], "is_lent": False})
    assert (list(book.tags.names()), boss.undo()) == (["new"], None)
    [found] = boss.find("library.book", filters={"is_lent": True}, fields=["title", "tags", "bought"])
    assert (found["title"], sorted(json.loads(found["tags"])), found["bought"]) == (
        "Emma",
        ["long read", "old"],
        "2031-05-17 14:30:00+02:00",
    )
    assert boss.do("admin_action", model="library.book", action="take_back", pks=[book.pk])["done"]
    boss.call_id = added
    assert (Book.objects.get().is_lent, boss.undo()) == (False, "edited")
    assert boss.do("admin_delete", model="library.book", pks=[book.pk])["deleted"]["books"] == 1


def test_a_tag_is_renamed_and_merging_is_handed_over(boss):
    boss.save("taggit.tag", {"name": "Sci Fi"})
    tag = Tag.objects.get(slug="sci-fi")
    assert boss.save("taggit.tag", {"pk": tag.pk, "name": "SF"})["changed"] == 1
    result = boss.do("admin_action", model="taggit.tag", action="render_tag_form", pks=[tag.pk])
    assert (result["done"], boss.client.get(result["link"]).status_code) == (False, 200)
    assert boss.client.session["selected_tag_ids"] == str(tag.pk)


def test_a_tree_stays_whole_through_a_save_and_its_undo(boss):
    def tree():
        return {each.name: [one.name for one in each.get_descendants()] for each in Genre.objects.all()}

    before, crime = tree(), Genre.objects.get(name="Crime")
    rows = [{"name": "Noir", "parent": "Crime"}, {"name": "Cosy", "parent": "Crime"}, {"pk": crime.pk, "parent": None}]
    assert boss.save("library.genre", *rows).get("added") == 2, boss.result
    assert tree() == {"Fiction": [], "Crime": ["Noir", "Cosy"], "Noir": [], "Cosy": []}
    assert (boss.undo(), tree()) == (None, before)


def test_oauth_secrets_are_never_read_and_outlast_a_change(boss):
    kind = {"client_type": "confidential", "authorization_grant_type": "client-credentials"}
    application = Application.objects.create(
        name="Till", client_secret="the-client-secret", hash_client_secret=False, **kind
    )
    AccessToken.objects.create(application=application, token="the-access-token", expires=timezone.now())
    for model in ("oauth2_provider.application", "oauth2_provider.accesstoken"):
        described = boss.do("admin_describe", model=model)
        told = json.dumps([described, boss.find(model, fields=list(described["fields"]))])
        assert ("Till" in told, "the-client-secret" in told, "the-access-token" in told) == (True, False, False)
    assert boss.save("oauth2_provider.application", {"pk": application.pk, "name": "Shop"}).get("changed") == 1, (
        boss.result
    )
    assert Application.objects.values_list("name", "client_secret").get() == ("Shop", "the-client-secret")
