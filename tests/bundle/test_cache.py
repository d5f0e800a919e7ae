import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pagehand.bundle.cache import cached


@pytest.fixture(autouse=True)
def _empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("PAGEHAND_CACHE", str(tmp_path))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")
def test_builds_that_want_one_entry_at_once_make_it_once():
    made, together = [], threading.Barrier(4)

    def fill(folder):
        made.append(folder)
        for number in range(200):
            (folder / str(number)).touch()

    def files_of_entry(_):
        together.wait()
        return len(list(cached("entry", fill).iterdir()))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(files_of_entry, range(4))) == [200] * 4
    assert len(made) == 1


def test_a_failed_step_leaves_nothing_and_is_tried_again():
    with pytest.raises(ZeroDivisionError):
        cached("entry", lambda folder: (folder / "half").touch() or 1 / 0)
    assert [path.name for path in cached("entry", lambda folder: (folder / "whole").touch()).iterdir()] == ["whole"]
