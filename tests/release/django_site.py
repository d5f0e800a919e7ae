"""A Django site of one SQLite file: `python -m tests.release.django_site FILE RELEASE` carries its conversations on.

It needs a process of its own, since Django's settings are global.
"""

import asyncio
import sys

import django
from django.conf import settings
from django.core.management import call_command

from tests.release import conversations
from tests.release.recordings import recorded


def migrated(path):
    """The site's storage, and the id of its one user."""
    settings.configure(
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "pagehand.django"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}},
    )
    django.setup()
    call_command("migrate", verbosity=0, skip_checks=True)
    from django.contrib.auth.models import User

    from pagehand.django import DjangoDatabase

    return DjangoDatabase(), str(User.objects.get_or_create(username="zoë")[0].pk)


if __name__ == "__main__":
    database, user_id = migrated(sys.argv[1])
    asyncio.run(conversations.carry_on(database, written := recorded(sys.argv[2], "django.json"), user_id))
    print(*written)
