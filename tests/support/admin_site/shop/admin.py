from django.contrib import admin

from tests.support.admin_site.shop.models import Category, City, Market, Order, Supplier

admin.site.register([City, Market, Category], search_fields=["name"])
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
