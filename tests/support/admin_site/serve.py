"""Runs the site: `python -m tests.support.admin_site.serve BUNDLE FOLDER HEAD` prints its port once it is ready."""

import logging
import sys
from pathlib import Path

from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.utils.safestring import mark_safe

PACKAGE = "tests.support.admin_site"


def sign_in(get_response):
    def middleware(request):
        request.user = get_user_model().objects.get()
        return get_response(request)

    return middleware


def page_head(_request):
    return {"page_head": mark_safe(settings.PAGE_HEAD)}


def main(bundle, folder, head):
    contrib = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        f"{PACKAGE}.serve.page_head",
    ]
    settings.configure(
        BUNDLE=bundle,
        PAGE_HEAD=head,
        DEBUG=True,
        SECRET_KEY="only for tests",
        TIME_ZONE="UTC",
        STATIC_URL="/static/",
        ROOT_URLCONF=f"{PACKAGE}.urls",
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(folder) / "admin.db"}},
        INSTALLED_APPS=[*(f"django.contrib.{name}" for name in contrib), f"{PACKAGE}.shop"],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            f"{PACKAGE}.serve.sign_in",
            "django.contrib.messages.middleware.MessageMiddleware",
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
    application = StaticFilesHandler(get_wsgi_application())
    logging.getLogger("django.server").setLevel(logging.ERROR)
    call_command("migrate", run_syncdb=True, verbosity=0)
    get_user_model().objects.create_superuser("admin")

    # Models cannot be imported until Django is set up.
    from tests.support.admin_site.shop.records import reset_records

    reset_records()
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(application)
    print(server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
