from django.contrib import admin
from django.urls import path

import pagehand.django
from pagehand.assistant import Completion
from pagehand.testing import ScriptedModel


class Model:
    """Makes the calls that a test has queued, one in each round, and keeps every request."""

    def __init__(self):
        self.calls, self.requests = [], []

    async def complete(self, request):
        self.requests.append(request)
        if not self.calls:
            return Completion("Done")
        name, arguments = self.calls.pop(0)
        return Completion(None, [ScriptedModel.call(name, **arguments)])


model = Model()
options = {"model": model, "system_prompt": "You help in the back office."}
narrow = pagehand.django.AdminTools(admin.site, models=["depot.part", "auth"], read_only=True)
urlpatterns = [
    path("admin/", admin.site.urls),
    path("assistant/", pagehand.django.urls(admin=admin.site, **options)),
    path("narrow/", pagehand.django.urls(admin=narrow, app_key="narrow", **options)),
]
