"""The admin, and the assistant beside it."""

import os

from django.contrib import admin
from django.urls import path
from django.views.generic import RedirectView

import pagehand.django
from pagehand.server.serve import model_from_environment
from shop.stand_in import StandIn
from shop.tools import price_summary

model = model_from_environment() if os.environ.get("PAGEHAND_MODEL") else StandIn()
prompt = "You help the staff of a shop in its admin."

urlpatterns = [
    path("", RedirectView.as_view(url="admin/")),
    path("admin/", admin.site.urls),
    path(
        "assistant/", pagehand.django.urls(model=model, system_prompt=prompt, admin=admin.site, tools=[price_summary])
    ),
]
