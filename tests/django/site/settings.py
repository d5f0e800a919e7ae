"""A strict site with an assistant. SITE_FOLDER holds its files, and SITE_DATABASE may be a PostgreSQL URL."""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

# A Django site need not have these, so here they cannot be imported.
sys.modules.update(starlette=None, sqlalchemy=None)

BASE_DIR = Path(os.environ["SITE_FOLDER"])
SECRET_KEY = "only for tests"
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "tests.django.site.urls"
STATIC_URL = "/static/"
INSTALLED_APPS = [
    *(f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions", "staticfiles")),
    "pagehand.django",
]
MIDDLEWARE = [
    "django.middleware.gzip.GZipMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
]
if "SITE_WITHOUT_WALL" in os.environ:
    MIDDLEWARE.pop()
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates"}]
LOGGING = {"version": 1, "handlers": {"all": {"class": "logging.StreamHandler"}}, "root": {"handlers": ["all"]}}

if (url := urlsplit(os.environ.get("SITE_DATABASE", ""))).scheme == "postgresql":
    database = {"ENGINE": "django.db.backends.postgresql", "NAME": url.path[1:], "HOST": url.hostname, "PORT": url.port}
    database |= {"USER": url.username, "PASSWORD": url.password, "CONN_MAX_AGE": 60}
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": BASE_DIR / "site.db", "OPTIONS": {"timeout": 20}}
DATABASES = {"default": database | {"ATOMIC_REQUESTS": True}}
