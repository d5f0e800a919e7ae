"""A shop's Django admin with an assistant. From the repository, after `pip install '.[django]'`:

python examples/django_site/run.py [PORT]

From a clone, the first run builds the bundle, with Node. Set PAGEHAND_MODEL and PAGEHAND_BASE_URL for a real model.
Without them, a stand-in answers "Set the price of Teapot to 19.50", and "Raise these prices by 5%" for the rows that
you tick. Then load another page, or restart, and press Undo.
"""

import os
import sys

import django
from django.core.management import call_command

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")


def main(port: str = "8000") -> None:
    from django.conf import settings

    # The app looks for this folder when Django starts, and we are about to fill it.
    settings.PAGEHAND_BUNDLE_DIR.mkdir(parents=True, exist_ok=True)
    django.setup()
    from django.contrib.auth.models import User
    from shop.models import Product

    if not (settings.PAGEHAND_BUNDLE_DIR / "pagehand.js").exists():
        call_command("pagehand_bundle", quick=True)
    call_command("migrate", run_syncdb=True, verbosity=0)
    if not User.objects.exists():
        User.objects.create_superuser("admin", password="admin")
        for name, price in [("Teapot", "24.00"), ("Mug", "8.50"), ("Kettle", "39.00")]:
            Product.objects.create(name=name, price=price)
    print(f"Open http://127.0.0.1:{port}/admin/ and sign in as admin, with the password admin.", flush=True)
    call_command("runserver", f"127.0.0.1:{port}", use_reloader=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
