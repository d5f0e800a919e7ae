"""Writing a bundle into a folder that may hold the user's files, and earlier builds."""

import os
import time

import pytest

from pagehand.bundle import BundleError, build_bundle
from pagehand.bundle.publish import publish
from tests.bundle.command import contents

DAY = 24 * 3600
LIST = "pagehand-assets/replaced-1.json"


def build(number):
    assets = [f"pagehand-assets/page_snapshot-{number:012x}.bin{suffix}" for suffix in ("", ".br")]
    return dict.fromkeys([*assets, "pagehand.js", "pagehand.js.gz"], str(number).encode())


@pytest.fixture
def builds_kept(tmp_path, monkeypatch):
    """Publishes a build on some day, and gives the numbers of the builds whose assets are then in the folder."""

    def publish_on(day, number):
        monkeypatch.setattr(time, "time", lambda: 1_800_000_000 + day * DAY)
        publish(build(number), tmp_path)
        assert contents(tmp_path).items() >= build(number).items()
        return sorted({int(path.read_bytes()) for path in tmp_path.glob("*/page_snapshot-*")})

    return publish_on


def test_assets_stay_for_30_days_from_when_they_were_replaced_however_old_they_were(builds_kept, tmp_path):
    assert builds_kept(0, 1) == [1]
    assert builds_kept(400, 2) == [1, 2]
    assert builds_kept(400, 3) == [1, 2, 3]
    assert builds_kept(429, 4) == [1, 2, 3, 4]
    assert builds_kept(431, 4) == [3, 4]
    assert builds_kept(460, 4) == [4]
    assert contents(tmp_path) == build(4)


def test_a_build_that_comes_back_gets_its_30_days_again(builds_kept):
    assert [builds_kept(day, number) for day, number in [(0, 1), (1, 2), (2, 1), (99, 3)]][-1] == [1, 3]


@pytest.mark.parametrize("damaged", [b"", b"\xff", b"3", b'{"page_snapshot-000000000001.bin": null}'])
def test_a_damaged_list_deletes_nothing_early(builds_kept, tmp_path, damaged):
    builds_kept(0, 1)
    (tmp_path / LIST).write_bytes(damaged)
    assert [builds_kept(day, 2) for day in (50, 79, 81)] == [[1, 2], [1, 2], [2]]


def test_the_users_files_stay_for_good_and_a_stale_copy_of_a_script_goes_at_once(builds_kept, tmp_path):
    theirs = [
        *("index.html", "docs/notes.txt", "pagehand-setup.js", "pagehand-setup.js.br", "app-0123456789ab.js"),
        *("pagehand-assets/.htaccess", "pagehand-assets/logo-0123456789ab.png"),
    ]
    for name in [*theirs, "pagehand.js", "pagehand.js.gz", "pagehand.js.br"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"earlier")
    for day in (0, 99):
        builds_kept(day, 1)
        assert contents(tmp_path) == build(1) | dict.fromkeys(theirs, b"earlier")
    assert list(tmp_path.glob(".pagehand*")) == []


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_a_web_server_running_as_another_user_can_read_it(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    usual = {path.stat().st_mode for path in tmp_path.iterdir()}
    for number in (1, 2):
        publish(build(number), tmp_path / "out")
        assert {path.stat().st_mode for path in tmp_path.rglob("*")} == usual


@pytest.mark.parametrize(
    ("obstacle", "target"), [("out", "out"), ("out", "out/below"), ("out/pagehand-assets", "out")], ids=str
)
def test_a_file_where_a_folder_goes_is_named_before_any_work(tmp_path, obstacle, target):
    (tmp_path / obstacle).parent.mkdir(exist_ok=True)
    (tmp_path / obstacle).write_bytes(b"mine")
    with pytest.raises(BundleError, match=f"{obstacle} is a file"):
        build_bundle(tmp_path / target, progress=pytest.fail)
    assert contents(tmp_path) == {obstacle: b"mine"}


def test_a_folder_where_a_file_goes_is_named_and_left_as_it_was(tmp_path):
    (tmp_path / "pagehand.js").mkdir()
    (tmp_path / "pagehand.js/kept").write_bytes(b"mine")
    with pytest.raises(BundleError, match=r"pagehand\.js is a folder"):
        publish(build(1), tmp_path)
    assert contents(tmp_path) == {"pagehand.js/kept": b"mine"}


def test_a_link_to_a_folder_stays_a_link(tmp_path):
    (tmp_path / "current").symlink_to(tmp_path / "release")
    for _ in ("before the folder exists", "after"):
        publish(build(1), tmp_path / "current")
        assert (tmp_path / "current").is_symlink()
        assert contents(tmp_path / "release") == build(1)
