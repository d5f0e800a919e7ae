from django.contrib import admin

from tests.support.admin_site.shop.models import Category, City, Market, Order, Supplier


class Suppliers(admin.TabularInline):
    model, extra, fields = Supplier, 2, ("name", "markets", "audited")


admin.site.register(City, search_fields=["name"], inlines=[Suppliers])
admin.site.register([Market, Category], search_fields=["name"])
admin.site.register(
    Supplier,
    list_display=["name", "city", "terms", "preferred"],
    search_fields=["name"],
    autocomplete_fields=["city", "markets"],
    filter_horizontal=["categories"],
    radio_fields={"terms": admin.HORIZONTAL},
)
admin.site.register(
    Order, list_display=["number", "supplier", "due", "status"], list_filter=["status"], search_fields=["number"]
)
