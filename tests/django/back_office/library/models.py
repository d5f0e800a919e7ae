from django.db import models
from mptt.models import MPTTModel, TreeForeignKey
from taggit.managers import TaggableManager


class Genre(MPTTModel):
    name = models.CharField(max_length=50, unique=True)
    parent = TreeForeignKey("self", models.CASCADE, null=True, blank=True, related_name="children")

    def __str__(self):
        return self.name


class Book(models.Model):
    title = models.CharField(max_length=50)
    genre = TreeForeignKey(Genre, models.PROTECT)
    is_lent = models.BooleanField(default=True)
    bought = models.DateTimeField(null=True, blank=True)
    tags = TaggableManager(blank=True)

    def __str__(self):
        return self.title


class Chapter(models.Model):
    book = models.ForeignKey(Book, models.CASCADE, related_name="chapters")
    title = models.CharField(max_length=50)
