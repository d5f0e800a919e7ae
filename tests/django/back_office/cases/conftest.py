"""These cases run in a process of their own, with Django set up in it. tests/django/test_admin_tools.py starts that."""

from datetime import UTC, datetime

import django
import pytest
from django.core.management import call_command

django.setup()

from django.contrib.admin.models import LogEntry  # noqa: E402
from django.contrib.auth.models import Group, User  # noqa: E402
from django.db import connection, transaction  # noqa: E402

from tests.django.back_office.depot import models  # noqa: E402
from tests.django.back_office.people import Person  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def _tables():
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA journal_mode=WAL")
    call_command("migrate", verbosity=0)  # The tables that have no migrations refer to these.
    call_command("migrate", run_syncdb=True, verbosity=0)


@pytest.fixture
def restock():
    """Puts the depot as it was at first. Its keys are above those that the database gives out."""

    @transaction.atomic
    def restock():
        for model in (LogEntry, models.Review, models.Crate, models.Product, models.Category, models.Label):
            model.objects.all().delete()
        for pk, name, tenant in [(9001, "Kitchen", "north"), (9002, "Garden", "north"), (9003, "Boats", "south")]:
            models.Category.objects.create(pk=pk, name=name, tenant=tenant)
        label, _ = (models.Label.objects.create(pk=pk, name=name) for pk, name in [(9001, "New"), (9002, "Sale")])
        kinds = [
            ("Teapot", "open", "north"),
            ("Mug", "locked", "north"),
            ("Safe", "closed", "north"),
            ("Oar", "open", "south"),
        ]
        for number, (name, access, tenant) in enumerate(kinds, 1):
            texts = {field: f"{field}-of-{name}" for field in ("sku", "note", "approval", "cost", "api_token")}
            product = models.Product.objects.create(
                **{"pk": 9000 + number, "name": name, "price": 10 * number, "access": access, "tenant": tenant} | texts,
                category_id=9003 if tenant == "south" else 9001,
                released=datetime(2030, 5, 17, 12, 30, tzinfo=UTC),
            )
            product.labels.add(label)
            product.variants.create(pk=9000 + number, name=f"variants-of-{name}", stock=5)

    return restock


@pytest.fixture(autouse=True)
def _fresh(restock):
    restock()
    User.objects.all().delete()
    Group.objects.all().delete()


@pytest.fixture
def boss():
    return Person("boss", tenant="", is_superuser=True)


@pytest.fixture
def depot():
    """Gives all that the depot holds, without the keys that the database gave out."""

    def depot():
        return {
            product.name: [
                {name: value for name, value in vars(product).items() if name not in ("id", "_state")},
                sorted(product.labels.values_list("name")),
                sorted(product.variants.values_list("name", "stock")),
            ]
            for product in models.Product.objects.all()
        }

    return depot
