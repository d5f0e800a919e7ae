from django.conf import settings
from django.contrib import admin
from django.http import HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.static import serve

from tests.support.admin_site.shop.records import all_records, reset_records


@csrf_exempt
def reset(_request):
    reset_records()
    return HttpResponse(status=204)


urlpatterns = [
    path("admin/", admin.site.urls),
    path("pagehand/<path:path>", serve, {"document_root": settings.BUNDLE}),
    path("favicon.ico", lambda _: HttpResponse(status=204)),
    path("records", lambda _: JsonResponse(all_records())),
    path("reset", reset),
]
