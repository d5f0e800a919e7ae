"""As several packages do, a middleware keeps the user's tenant for the thread, and no tenant means all of them."""

import threading

from django.http import HttpResponseForbidden

current = threading.local()


def middleware(get_response):
    def handle(request):
        if request.path.startswith("/admin/") and request.headers.get("x-network") == "outside":
            return HttpResponseForbidden()
        current.tenant = getattr(request.user, "last_name", "")
        try:
            return get_response(request)
        finally:
            current.tenant = ""

    return handle


def own(queryset):
    return queryset.filter(tenant=tenant) if (tenant := getattr(current, "tenant", "")) else queryset
