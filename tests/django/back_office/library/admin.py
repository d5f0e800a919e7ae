from django.contrib import admin
from mptt.admin import DraggableMPTTAdmin
from unfold.admin import ModelAdmin, TabularInline
from unfold.decorators import action

from tests.django.back_office.library.models import Book, Chapter, Genre


class Chapters(TabularInline):
    model = Chapter


@admin.register(Book)
class BookAdmin(ModelAdmin):
    list_display, list_filter, inlines, actions = ("title", "genre"), ("is_lent",), (Chapters,), ("take_back",)

    @action(description="Take back")
    def take_back(self, request, queryset):
        queryset.update(is_lent=False)


admin.site.register(Genre, DraggableMPTTAdmin)
