"""The records that the site starts with: three suppliers, and forty orders of which PO-1017 alone is late."""

from datetime import UTC, date, datetime, timedelta

from django.db import transaction
from django.forms import model_to_dict

from tests.support.admin_site.shop.models import Category, City, Market, Order, Supplier

NAMES = {
    # The admin's autocomplete gives twenty at a time, so the last cities are found only by searching.
    City: ["Lima", "Limerick", "Oslo", *(f"Port {number:02}" for number in range(40)), "Santiago", "Valparaíso"],
    Market: ["Chile", "Niger", "Nigeria", "Norway", "Peru"],
    Category: ["Bolts", "Cables", "Paint", "Timber", "Tools"],
}


@transaction.atomic
def reset_records():
    for model in (Order, Supplier, *NAMES):
        model.objects.all().delete()
    for model, names in NAMES.items():
        model.objects.bulk_create(model(id=number, name=name) for number, name in enumerate(names, 1))
    acme = Supplier.objects.create(id=1, name="Acme", city_id=3, audited=datetime(2025, 1, 15, 9, tzinfo=UTC))
    acme.markets.set([5])
    acme.categories.set([1, 3])
    Supplier.objects.bulk_create([Supplier(id=2, name="Borealis"), Supplier(id=3, name="Cordillera")])
    Order.objects.bulk_create(
        Order(
            id=number,
            number=f"PO-{1000 + number}",
            supplier_id=number % 3 + 1,
            due=date(2025, 1, 1) + timedelta(days=number),
            status="late" if number == 17 else "open" if number % 2 else "delivered",
        )
        for number in range(1, 41)
    )


def all_records():
    """Related records are given by name."""

    def described(supplier):
        fields = model_to_dict(supplier)
        lists = {name: sorted(map(str, fields[name])) for name in ("markets", "categories")}
        return fields | lists | {"city": supplier.city and supplier.city.name}

    suppliers, markets = list(map(described, Supplier.objects.all())), list(map(str, Market.objects.all()))
    return {"suppliers": suppliers, "orders": list(Order.objects.values()), "markets": markets}
