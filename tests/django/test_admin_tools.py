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


def run_cases(folder, *files, python=sys.executable, only="", **environment):
    site = Site(folder, "tests.django.back_office.settings", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", **environment)
    options = ["-q", "--tb=short", "-c", "/dev/null", "-p", "no:cacheprovider", "--import-mode=importlib", "-k", only]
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
        only="not (thousand or boss or editor or southerner or clerk or reader or stranger)",
    )


@pytest.fixture(scope="session")
def newest(tmp_path_factory):
    """The Python of an environment with the newest Django, which needs Python 3.12, and packages that have admins."""
    found = filter(None, map(shutil.which, ("python3.14", "python3.13", "python3.12")))
    versions = (ROOT.home() / ".pyenv/versions").glob("3.1[2-9]*/bin/python")
    working = (each for each in (*found, *versions) if not subprocess.run([each, "-V"], capture_output=True).returncode)
    if (python := sys.executable if sys.version_info >= (3, 12) else next(working, None)) is None:
        pytest.skip("The newest Django needs Python 3.12 or later")
    folder = tmp_path_factory.mktemp("newest")
    run(python, "-m", "venv", folder)
    install = folder / "bin/pip", "install", "--no-compile"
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
    # One of the four runs every case. The others run those in which the database or the version could matter most.
    is_whole = (django, database) == ("newest", "postgres")
    only = "" if is_whole else "packages or manager or undo_puts or under_way or lives_in_a_view"
    run_cases(
        tmp_path, "packages.py", "agreement.py", "saving.py", python=newest / "bin/python", only=only, **environment
    )
