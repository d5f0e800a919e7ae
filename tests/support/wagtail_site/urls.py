from django.conf import settings
from django.http import HttpResponse, JsonResponse
from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt
from django.views.static import serve

from tests.support.wagtail_site.stories.records import all_records, reset_records


@csrf_exempt
def reset(_request):
    reset_records()
    return HttpResponse(status=204)


urlpatterns = [
    path("admin/", include("wagtail.admin.urls")),
    path("documents/", include("wagtail.documents.urls")),
    path("pagehand/<path:path>", serve, {"document_root": settings.BUNDLE}),
    path("media/<path:path>", serve, {"document_root": settings.MEDIA_ROOT}),
    path("favicon.ico", lambda _: HttpResponse(status=204)),
    path("records", lambda _: JsonResponse(all_records())),
    path("reset", reset),
    path("", include("wagtail.urls")),
]
