"""Pages made of real component libraries, from tests/peers/libraries. Tests that use them are marked `peers`.

Each file in `pages/` is one page, and its script defines two globals. `state()` gives each widget's value by its label,
as the library itself holds it. `saved` lists the state at each submit. A page named `*-modal` has an "Add supplier"
button, which opens a dialog with Company, Country, Cancel and Save, and its state also says whether that is `open`.

The packages are installed once, and each page is built once, into pagehand's cache.
"""

import os
import shutil
import subprocess

from pagehand.bundle.cache import cached, digest
from tests.support.site import LOADER, ROOT

SOURCE = ROOT / "tests/peers/libraries"
#: Editors are large, and so are installed apart.
EDITORS = ROOT / "tests/peers/editors"
#: So are grids, and the libraries for drag and drop.
BOARDS = ROOT / "tests/peers/boards"
MANIFESTS = ("package.json", "package-lock.json", ".npmrc")
ESBUILD_OPTIONS = [
    "--bundle",
    "--minify",
    "--jsx=automatic",
    "--loader:.png=dataurl",
    "--loader:.ttf=dataurl",
    "--log-level=error",
]


def library_page(site, name, head=LOADER, source=SOURCE, **options):
    """Puts the page `name` on the site, and gives its address."""
    for built in built_page(name, source).iterdir():
        site.file(f"libraries/{name}/{built.name}", built.read_bytes())
    markup = source / "pages" / f"{name}.html"
    body = markup.read_text("utf-8") if markup.exists() else ""
    head = f'<meta charset="utf-8">{head}'
    if (site.root / f"libraries/{name}/page.css").exists():
        head += f'<link rel="stylesheet" href="/libraries/{name}/page.css">'
    return site.page(f'{body}<script src="/libraries/{name}/page.js"></script>', head, **options)


def _installed(manifests):
    def install(folder):
        for manifest in manifests:
            shutil.copy(manifest, folder)
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=folder, check=True)

    return cached(f"test-libraries-{_digest_of(manifests)}", install) / "node_modules"


def built_page(name, source=SOURCE):
    manifests = [source / each for each in MANIFESTS]
    [script] = (source / "pages").glob(f"{name}.js*")

    def build(folder):
        packages = _installed(manifests)
        command = [packages / ".bin/esbuild", script, f"--outfile={folder}/page.js", *ESBUILD_OPTIONS]
        subprocess.run(command, env=os.environ | {"NODE_PATH": str(packages)}, check=True)

    inputs = [*manifests, script, *sorted((source / "parts").iterdir())]
    return cached(f"test-page-{name}-{_digest_of(inputs)}", build)


def _digest_of(files):
    return digest(*(file.read_bytes() for file in files))
