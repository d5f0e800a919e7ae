"""`manage.py pagehand_bundle`"""

from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from pagehand.bundle import BundleError, build_bundle
from pagehand.django.bundle import bundle_folder


class Command(BaseCommand):
    """Builds the static folder `pagehand/`."""

    help = "Build the files that run the assistant in a browser. Run it before collectstatic, and after an upgrade."
    # One of the checks would say that the bundle is missing.
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--quick", action="store_true", help="compress less, in far less time")
        parser.add_argument("--pyodide", metavar="PATH", help="use this copy of Pyodide, and do not fetch one")
        parser.add_argument(
            "--no-cache-storage",
            dest="cache_storage",
            action="store_false",
            help="keep no uncompressed copies in browsers",
        )

    def handle(self, *, quick: bool, pyodide: str | None, cache_storage: bool = True, **_: Any) -> str:
        try:
            folder = build_bundle(
                bundle_folder(), pyodide=pyodide, quick=quick, cache_storage=cache_storage, progress=self.stdout.write
            )
        except BundleError as error:
            raise CommandError(error) from None
        return f"The bundle is in {folder}, and is served as the static folder pagehand/."
