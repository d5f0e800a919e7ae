from django.contrib import admin
from django.contrib.sessions.models import Session
from django.http import HttpResponse

from tests.django.back_office.depot import models, tenants


class Variants(admin.TabularInline):
    model, extra, max_num = models.Variant, 1, 3


class Cheap(admin.SimpleListFilter):
    title = parameter_name = "cheap"

    def lookups(self, request, model_admin):
        return [("yes", "Under 15")]

    def queryset(self, request, queryset):
        return queryset.filter(price__lt=15) if self.value() else queryset


@admin.register(models.Product)
class ProductAdmin(admin.ModelAdmin):
    list_display = ("name", "price", "category")
    list_filter = ("state", "category__name", Cheap)
    search_fields = ("name", "api_token")
    exclude = ("cost", "access", "tenant", "changed_by")
    inlines = (Variants,)
    actions = ("put_on_sale", "print_labels")

    def get_queryset(self, request):
        return tenants.own(super().get_queryset(request))

    def get_readonly_fields(self, request, obj=None):
        return () if request.user.is_superuser else ("approval",)

    def has_view_permission(self, request, obj=None):
        return super().has_view_permission(request) and not (obj and obj.access == "closed")

    def has_change_permission(self, request, obj=None):
        return super().has_change_permission(request) and not (obj and obj.access != "open")

    def has_delete_permission(self, request, obj=None):
        return super().has_delete_permission(request) and not (obj and obj.access != "open")

    def formfield_for_foreignkey(self, db_field, request, **kwargs):
        if db_field.name == "category":
            kwargs["queryset"] = tenants.own(models.Category.objects.all())
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def save_model(self, request, obj, form, change):
        obj.changed_by = request.user.username
        super().save_model(request, obj, form, change)

    @admin.action(description="Put on sale", permissions=["change"])
    def put_on_sale(self, request, queryset):
        self.message_user(request, f"{queryset.update(state='s')} are on sale.")

    @admin.action(description="Print labels")
    def print_labels(self, request, queryset):
        queryset.update(note="printed")
        return HttpResponse("Which printer?")


admin.site.register([models.Category, models.Part, Session])
admin.site.register(models.Crate, prepopulated_fields={"slug": ["name"]}, raw_id_fields=["parts"])
