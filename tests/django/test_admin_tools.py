"""The admin's tools. Django's settings are global, so the cases in back_office/cases run in a process of their own."""

import shutil
import subprocess
import sys

import pytest

from tests.django.support import Site
from tests.peers.programs import run
from tests.support.site import ROOT

CASES = ROOT / "tests/django/back_office/cases"
OLDEST_DJANGO = "django==5.2.20"
OTHER_PEOPLE = "boss or editor or southerner or clerk or reader or stranger"
QUICK = f"not (thousand or {OTHER_PEOPLE})"


def run_cases(folder, *files, python=sys.executable, only="", **environment):
    site = Site(folder, "tests.django.back_office.settings", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", **environment)
    options = ["-q", "--tb=short", "-c", "/dev/null", "-p", "no:cacheprovider", "--import-mode=importlib", "-k", only]
    site.env.pop("PYTHONDONTWRITEBYTECODE", None)  # Otherwise each run would compile all of Django again.
    run(
        python,
        "-m",
        "pytest",
        *options,
        "--confcutdir",
        CASES,
        *(CASES / name for name in files),
        cwd=ROOT,
        env=site.env,
    )


def test_the_tools_agree_with_the_admin_and_save_safely(tmp_path):
    run_cases(
        tmp_path,
        "agreement.py",
        "saving.py",
        only=QUICK,
    )


def newer_python(folder):
    """The newest Django needs Python 3.12, and Debian 12 has 3.11. If the machine has no other, conda-forge has."""
    if sys.version_info >= (3, 12):
        return sys.executable
    on_path = filter(None, map(shutil.which, ("python3.14", "python3.13", "python3.12")))
    for python in (*on_path, *(ROOT.home() / ".pyenv/versions").glob("3.1[2-9]*/bin/python")):
        if subprocess.run([python, "-V"], capture_output=True).returncode == 0:
            return python
    assert shutil.which("micromamba"), "The newest Django needs Python 3.12 or later. Install that, or micromamba"
    run("micromamba", "create", "--yes", "--prefix", folder, "--channel", "conda-forge", "python=3.13")
    return folder / "bin/python"


@pytest.fixture(scope="session")
def newest(tmp_path_factory):
    """An environment with the newest Django and packages that have admins. The oldest Django is in its `oldest`."""
    folder = tmp_path_factory.mktemp("newest")
    run(newer_python(tmp_path_factory.mktemp("conda") / "python"), "-m", "venv", "--without-pip", folder)
    install = sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-compile"
    run(*install, "-r", ROOT / "tests/peers/packages/django-admins.txt", "-e", f"{ROOT}[django]")
    run(*install, "--no-deps", "--target", folder / "oldest", OLDEST_DJANGO)
    return folder


@pytest.mark.peers
@pytest.mark.parametrize("django", ["oldest", "newest"])
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_other_peoples_admins_work_unchanged(request, newest, tmp_path, django, database):
    environment = {"SITE_PACKAGES": "1", "PYTHONPATH": str(newest / "oldest") if django == "oldest" else ""}
    if database == "postgres":
        environment["SITE_DATABASE"] = request.getfixturevalue("postgres_url")
    # All four run the packages' admins and the locks. The slow cases run once, and the rest once for each database.
    only = "packages or under_way or undo_puts or lives_in_a_view"
    only = {
        ("newest", "sqlite"): f"{only} or thousand or {OTHER_PEOPLE}",
        ("newest", "postgres"): QUICK,
        ("oldest", "postgres"): f"{only} or manager",
    }.get((django, database), only)
    run_cases(
        tmp_path, "packages.py", "agreement.py", "saving.py", python=newest / "bin/python", only=only, **environment
    )
