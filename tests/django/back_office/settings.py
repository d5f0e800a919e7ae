"""The strict site's settings, with an admin. SITE_PACKAGES adds apps from PyPI that bring admins of their own."""

import os

from tests.django.site.settings import *  # noqa: F403
from tests.django.site.settings import INSTALLED_APPS, MIDDLEWARE

ALLOWED_HOSTS = ["testserver"]
ROOT_URLCONF = "tests.django.back_office.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
TIME_ZONE = "Europe/Berlin"
INSTALLED_APPS = [*INSTALLED_APPS, "django.contrib.admin", "django.contrib.messages", "tests.django.back_office.depot"]
if os.environ.get("SITE_PACKAGES"):
    INSTALLED_APPS = [
        "unfold",
        *INSTALLED_APPS,
        "taggit",
        "mptt",
        "oauth2_provider",
        "tests.django.back_office.library",
    ]
MIDDLEWARE = [
    *MIDDLEWARE,
    "django.contrib.messages.middleware.MessageMiddleware",
    "tests.django.back_office.depot.tenants.middleware",
]
_PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": _PROCESSORS},
    }
]
