"""Runs the site: `python -m tests.support.wagtail_site.serve FOLDER BUNDLE HEAD` prints its port once it is ready."""

import logging
import sys
from pathlib import Path

from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application

PACKAGE = "tests.support.wagtail_site"
# Signing in and the page's head work as they do for the stock admin.
ADMIN = "tests.support.admin_site.serve"


class NoMigrations:
    def __contains__(self, app):
        return True

    def __getitem__(self, app):
        return None


def main(folder, bundle, head):
    wagtail = ("embeds", "sites", "users", "snippets", "documents", "images", "search", "admin")
    contrib = ("auth", "contenttypes", "sessions", "messages", "staticfiles")
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        f"{ADMIN}.page_head",
    ]
    database = {"NAME": Path(folder) / "wagtail.db", "OPTIONS": {"transaction_mode": "IMMEDIATE"}}
    settings.configure(
        BUNDLE=bundle,
        PAGE_HEAD=head,
        DEBUG=True,
        SECRET_KEY="only for tests",
        TIME_ZONE="UTC",
        STATIC_URL="/static/",
        MEDIA_URL="/media/",
        MEDIA_ROOT=Path(folder) / "media",
        ROOT_URLCONF=f"{PACKAGE}.urls",
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", **database}},
        # Making the tables straight from the models takes a fraction of the time of Wagtail's migrations.
        MIGRATION_MODULES=NoMigrations(),
        WAGTAILSEARCH_BACKENDS={"default": {"BACKEND": "modelsearch.backends.database.fallback"}},
        WAGTAIL_SITE_NAME="Stories",
        WAGTAILADMIN_BASE_URL="http://127.0.0.1",
        # Both of these would call on other hosts.
        WAGTAIL_ENABLE_UPDATE_CHECK=False,
        WAGTAIL_GRAVATAR_PROVIDER_URL=None,
        INSTALLED_APPS=[
            f"{PACKAGE}.stories",
            *(f"wagtail.{name}" for name in wagtail),
            *("wagtail", "modelcluster", "taggit", "django_filters"),
            *(f"django.contrib.{name}" for name in contrib),
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            f"{ADMIN}.sign_in",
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
    from tests.support.wagtail_site.stories.records import create_site, reset_records

    create_site()
    reset_records()
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(application)
    print(server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
