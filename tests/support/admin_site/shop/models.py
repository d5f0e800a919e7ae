from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=60, unique=True)

    class Meta:
        abstract = True
        ordering = ("name",)

    def __str__(self):
        return self.name


class City(Named):
    pass


class Market(Named):
    pass


class Category(Named):
    pass


class Supplier(Named):
    city = models.ForeignKey(City, models.SET_NULL, null=True, blank=True)
    markets = models.ManyToManyField(Market, blank=True)
    categories = models.ManyToManyField(Category, blank=True)
    terms = models.CharField(max_length=2, choices=[("30", "Net 30"), ("60", "Net 60")], default="30")
    preferred = models.BooleanField(default=False)
    credit = models.DecimalField(max_digits=8, decimal_places=2, default=0)
    audited = models.DateTimeField(null=True, blank=True)
    notes = models.TextField(blank=True)


class Order(models.Model):
    number = models.CharField(max_length=8, unique=True)
    supplier = models.ForeignKey(Supplier, models.CASCADE)
    due = models.DateField()
    status = models.CharField(
        max_length=10, choices=[(status, status.title()) for status in ("open", "late", "delivered", "cancelled")]
    )

    def __str__(self):
        return self.number
