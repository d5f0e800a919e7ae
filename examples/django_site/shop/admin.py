"""A stock admin, which knows nothing of the assistant."""

from django.contrib import admin

from shop.models import Product

admin.site.register(Product, list_display=["name", "price"])
