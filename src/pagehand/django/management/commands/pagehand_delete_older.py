"""`manage.py pagehand_delete_older DAYS`"""

from argparse import ArgumentParser
from datetime import UTC, datetime, timedelta
from typing import Any

from django.core.management import BaseCommand, CommandError

from pagehand.django import background
from pagehand.django.routing import mounted_assistants


class Command(BaseCommand):
    """Deletes old conversations, of every assistant in the URLconf."""

    help = "Delete the assistant's conversations that have not changed for this many days."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("days", type=int)

    def handle(self, *, days: int, **_: Any) -> str:
        if days < 0:
            raise CommandError("days cannot be negative")
        moment = datetime.now(UTC) - timedelta(days=days)
        deleting = [background.start(each.assistant.delete_older(moment)) for each in mounted_assistants().values()]
        return f"Conversations deleted: {sum(work.result() for work in deleting)}"
