"""Runs the site: `python -m tests.support.job_site.serve OPTIONS` prints its port once it is ready."""

import json
import logging
import sys
from pathlib import Path

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application

PACKAGE = "tests.support.job_site"


class Handler(WSGIRequestHandler):
    disable_nagle_algorithm = True


def main(bundle, database, model_url, port, static):
    is_new = not Path(database).exists()
    contrib = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    options = {"transaction_mode": "IMMEDIATE", "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL"}
    settings.configure(
        MODEL_URL=model_url,
        PAGEHAND_BUNDLE_DIR=bundle,
        ALLOWED_HOSTS=["127.0.0.1"],
        SECRET_KEY="only for tests",
        STATIC_URL="/static/",
        MEDIA_URL="/media/",
        MEDIA_ROOT=Path(database).parent / "media",
        STATICFILES_DIRS=list(static.items()),
        WHITENOISE_USE_FINDERS=True,
        WHITENOISE_MAX_AGE=3600,
        ROOT_URLCONF=f"{PACKAGE}.urls",
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database, "OPTIONS": options}},
        INSTALLED_APPS=[*(f"django.contrib.{name}" for name in contrib), "pagehand.django", f"{PACKAGE}.stock"],
        MIDDLEWARE=[
            "whitenoise.middleware.WhiteNoiseMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "tests.support.admin_site.serve.sign_in",
            "django.contrib.messages.middleware.MessageMiddleware",
            "django.middleware.clickjacking.XFrameOptionsMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "DIRS": [Path(__file__).parent / "templates"],
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
    )
    application = get_wsgi_application()
    logging.basicConfig(level=logging.WARNING)
    logging.getLogger("django.server").setLevel(logging.ERROR)
    if is_new:
        call_command("migrate", run_syncdb=True, verbosity=0)
        get_user_model().objects.create_superuser("admin")
    server = ThreadedWSGIServer(("127.0.0.1", port), Handler)
    server.set_app(application)
    print(server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
