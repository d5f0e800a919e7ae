import json

from django.conf import settings
from django.contrib import admin
from django.forms import modelform_factory
from django.http import JsonResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

import pagehand.django
from pagehand.server import connect_model
from tests.support.job_site.stock.models import Product


@csrf_exempt
def products(request):
    if request.method == "GET":
        return JsonResponse(list(Product.objects.values()), safe=False)
    form = modelform_factory(Product, fields="__all__")(json.loads(request.body))
    if not form.is_valid():
        return JsonResponse({"error": " ".join(text for each in form.errors.values() for text in each)}, status=400)
    return JsonResponse({"id": form.save().pk}, status=201)


model = connect_model(settings.MODEL_URL, "any")
urlpatterns = [
    path("admin/", admin.site.urls),
    path("assistant/", pagehand.django.urls(model=model, system_prompt="You help in the back office.")),
    path("react/", lambda request: render(request, "react.html")),
    path("api/products", products),
]
