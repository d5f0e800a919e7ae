"""The static server, over a real socket."""

from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.site import serving

ASSET = "wasm-0123456789ab.wasm"


@pytest.fixture
def site(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    with serving(tmp_path / "www") as site:
        for name in ("index.html", "app.js", "app.js.gz", "app.js.br", ASSET, f"{ASSET}.gz", "a b/é.mjs", "main.py"):
            site.file(name, name)
        yield site


@pytest.fixture
def get(site):
    """All on one connection, so a wrong length or a stray body spoils the next answer."""
    with closing(HTTPConnection(*site.server.server_address)) as connection:

        def request(path, method="GET", **headers):
            connection.request(method, path, headers={name.replace("_", "-"): text for name, text in headers.items()})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

        yield request


def test_it_listens_on_loopback_only(site):
    assert site.server.server_address[0] == "127.0.0.1"


@pytest.mark.parametrize(
    ("path", "file", "kind", "caching"),
    [
        ("/", "index.html", "text/html; charset=utf-8", "no-cache"),
        ("/app.js?v=2", "app.js", "text/javascript; charset=utf-8", "no-cache"),
        ("/a%20b/%C3%A9.mjs", "a b/é.mjs", "text/javascript; charset=utf-8", "no-cache"),
        ("/main.py", "main.py", "text/x-python; charset=utf-8", "no-cache"),
        (f"/{ASSET}?/pyodide.asm.wasm", ASSET, "application/wasm", "public, max-age=31536000, immutable"),
    ],
)
def test_types_and_caching(get, path, file, kind, caching):
    head, response = get(path, "HEAD"), get(path)
    assert (response.status, response.text) == (200, file)
    names = ("Content-Type", "Cache-Control", "Content-Length", "Vary", "X-Content-Type-Options")
    expected = [kind, caching, str(len(file.encode())), "Accept-Encoding", "nosniff"]
    assert [response.headers[name] for name in names] == [head.headers[name] for name in names] == expected


@pytest.mark.parametrize(
    ("accepted", "file", "encoding"),
    [
        ("gzip, deflate, br, zstd", "app.js.br", "br"),
        ("gzip, deflate", "app.js.gz", "gzip"),
        ("br;q=1.0, gzip;q=0.8", "app.js.br", "br"),
        ("br; q=0, GZIP;q=0.5", "app.js.gz", "gzip"),
        ("br;q=0.000, gzip;q=0", "app.js", None),
        ("identity", "app.js", None),
        ("", "app.js", None),
    ],
)
def test_the_best_accepted_copy_is_sent(get, accepted, file, encoding):
    response = get("/app.js", accept_encoding=accepted)
    assert (response.text, response.headers["Content-Encoding"]) == (file, encoding)
    assert response.headers["Content-Type"].startswith("text/javascript")


def test_a_folder_is_redirected_to_its_name_with_a_slash(site, get):
    site.file("a b/index.html", "inside")
    response = get("/a%20b?tab=2")
    assert (response.status, response.headers["Location"], get("/a%20b/").text) == (307, "./a%20b/?tab=2", "inside")


def test_a_missing_copy_gives_way_to_the_next(get):
    assert [get(path, accept_encoding="br, gzip").text for path in (f"/{ASSET}", "/")] == [f"{ASSET}.gz", "index.html"]


def test_an_unchanged_file_is_not_sent_again(site, get):
    tag = get("/app.js").headers["ETag"]
    assert get("/app.js", if_none_match=tag).status == 304
    assert get("/app.js", if_none_match=tag, accept_encoding="br").text == "app.js.br"
    site.file("app.js", "changed")
    assert get("/app.js", if_none_match=tag).text == "changed"


@pytest.mark.parametrize(
    "path",
    [
        *("/missing.js", "/a%20b/", "/app.js/more", "/%00", "/" + "x" * 300, "/{outside}", "/%2f{outside}"),
        *("/../private.txt", "/%2e%2e/private.txt", "/a%20b/..%2f..%2fprivate.txt", "/../www-old/page.html"),
    ],
    ids=lambda path: path[:30],
)
def test_only_files_inside_the_folder_are_served(get, tmp_path, path):
    (tmp_path / "www-old").mkdir()
    (tmp_path / "www-old/page.html").write_text("private")
    response = get(path.format(outside=(tmp_path / "private.txt").as_posix()))
    assert (response.status, response.text, get("/").status) == (404, "", 200)


def test_no_link_leads_out_of_the_folder(site, get, tmp_path):
    for name in ("link.txt", "a b/index.html", "main.py.br"):
        (site.root / name).symlink_to(tmp_path / "private.txt")
    (site.root / "loop").symlink_to("loop")
    (site.root / "latest.js").symlink_to("app.js")
    answers = [get(path).status for path in ("/link.txt", "/a%20b/", "/loop", "/latest.js")]
    assert answers == [404, 404, 404, 200]
    assert get("/main.py", accept_encoding="br").text == "main.py"
