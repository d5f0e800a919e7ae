import shutil

import pytest

from pagehand.bundle.downloads import TABLE_WHEELS, get_node_modules, get_pyodide, get_wheels
from pagehand.bundle.tuning import tuned


@pytest.fixture(scope="session")
def pyodide():
    return get_pyodide(print)


@pytest.fixture(scope="session")
def new_cache(pyodide, tmp_path_factory):
    """Makes a cache that holds only the named entries."""
    downloads = {"npm": get_node_modules(print).parent, "tuned": tuned(pyodide), "wheels": get_wheels(print)[0].parent}
    downloads["table wheels"] = get_wheels(print, TABLE_WHEELS)[0].parent

    def make(*held):
        (cache := tmp_path_factory.mktemp("cache") / "Zoë's cache #1").mkdir()
        for name in (*held, *["table wheels"] * ("wheels" in held)):
            shutil.copytree(downloads[name], cache / downloads[name].name, symlinks=True)
        return cache

    return make
