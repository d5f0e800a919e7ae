"""Nothing here is unique, so a row that is entered twice shows in the database."""

import time

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

CATEGORIES = ["Chairs", "Desks", "Lamps", "Lamp shades", "Shelves"]


class Product(models.Model):
    name = models.CharField(max_length=60)
    price = models.DecimalField(max_digits=8, decimal_places=2, validators=[MinValueValidator(0)])
    category = models.CharField(max_length=20, choices=[(name, name) for name in CATEGORIES])
    saved_at = models.FloatField(default=time.time, editable=False)

    def __str__(self):
        return self.name

    def clean(self):
        if self.name.startswith("Withdrawn"):
            raise ValidationError("This product is no longer sold.")


class Leaflet(models.Model):
    name = models.CharField(max_length=60)
    file = models.FileField()

    def __str__(self):
        return self.name


admin.site.register(Leaflet)
admin.site.register(Product, list_display=["name", "price", "category"])
