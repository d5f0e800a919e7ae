import uuid

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=60)

    class Meta:
        abstract = True

    def __str__(self):
        return self.name


class Category(Named):
    tenant = models.CharField(max_length=10, default="north")


class Label(Named):
    pass


class Product(Named):
    sku = models.CharField(max_length=40, unique=True)
    price = models.DecimalField(max_digits=8, decimal_places=2, validators=[MinValueValidator(0)])
    category = models.ForeignKey(Category, models.PROTECT)
    labels = models.ManyToManyField(Label, blank=True)
    state = models.CharField(max_length=1, choices=[("d", "Draft"), ("s", "On sale")], default="d")
    is_fragile = models.BooleanField(default=True)
    released = models.DateTimeField(null=True, blank=True)
    note = models.TextField(blank=True)
    approval = models.CharField(max_length=40, blank=True)
    cost = models.CharField(max_length=40, blank=True)
    api_token = models.CharField(max_length=40, blank=True)
    access = models.CharField(max_length=10, default="open")
    tenant = models.CharField(max_length=10, default="north")
    changed_by = models.CharField(max_length=40, blank=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)


class Variant(Named):
    product = models.ForeignKey(Product, models.CASCADE, related_name="variants")
    stock = models.PositiveIntegerField(default=0)


class Review(Named):
    product = models.ForeignKey(Product, models.SET_NULL, null=True)


class Part(Named):
    """Its admin is Django's own, unchanged."""

    code = models.CharField(max_length=20, unique=True)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    category = models.ForeignKey(Category, models.CASCADE)
    note = models.TextField(blank=True)


class Crate(Named):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    serial = models.UUIDField(default=uuid.uuid4, unique=True)
    slug = models.SlugField()
    contents = models.JSONField(default=dict, blank=True)
    parts = models.ManyToManyField(Part, blank=True)
    is_sealed = models.BooleanField(null=True)
    due = models.DateField(null=True, blank=True)
