"""The npm packages and the wheels that a bundle is made from.

They come through the user's own npm and pip settings, and each is checked against a pinned hash. npm's pins are in
`web/package-lock.json`.
"""

import json
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from pagehand.bundle.cache import BundleError, Progress, cached, digest, run
from pagehand.bundle.sources import WEB

# The snapshot relies on private options of this exact version.
PYODIDE_VERSION: str = json.loads((WEB / "package.json").read_bytes())["dependencies"]["pyodide"]
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")

WHEELS = {
    "attrs==26.1.0": "c647aa4a12dfbad9333ca4e71fe62ddc36f4e63b2d260a37a8b83d2f043ac309",
    "jsonschema==4.26.0": "d489f15263b8d200f8387e64b4c3a75f06629559fb73deb8fdfb525f2dab50ce",
    "jsonschema-specifications==2025.9.1": "98802fee3a11ee76ecaca44429fda8a41bff98b00a0f2838151b113f210cc6fe",
    "markdown-it-py==4.4.0": "54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad",
    "mdurl==0.1.2": "84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8",
    "micropip==0.11.1": "768de165adb8e66906039d8fec4127a57f522dfdf8e6fbff877a4616941ecfd3",
    "pyrsistent==0.20.0": "c55acc4733aad6560a7f5f818466631f07efc001fd023f34a6c203f8b6df0f0b",
    "pyrsistent-as-rpds-py==2.1.0": "f16935a819b1fc52ca2f545cf30004f94a737012153d72f107b4836c8a1ad144",
    "referencing==0.37.0": "381329a9f99628c9069361716891d34ad94af76e461dcb0335825aecc7692231",
}

#: Only a page that reads or writes tables itself fetches these, each with the part that `web/build/parts.py` gives it.
TABLE_WHEELS = {
    "chardet==7.8.0": "e3cb7e2dd1522269dc1ac66be97f7c15275d302d08038e43d1cf605fbc63bd11",
    "python-calamine==0.12.0": "5ecb19e9637f41008c670023bf54615478f03dc78a356f096ed91fca21ddb603",
    "xlsxwriter==3.3.7": "84de3a3305e003b4d5a8dfaa48af9b62dc0f3c8a216bda967d032e9e6ec738ae",
}
_PLATFORM = "pyemscripten_2026_0_wasm32"

_READY_COPY = f"pass --pyodide with a folder that holds Pyodide {PYODIDE_VERSION}"


def get_node_modules(progress: Progress) -> Path:
    """The cached folder of the packages that `web/package.json` names, which are downloaded the first time."""
    manifests = {name: (WEB / name).read_bytes() for name in ("package.json", "package-lock.json")}

    def install(folder: Path) -> None:
        require_program("npm")
        progress("Downloading Pyodide and the other npm packages")
        for name, content in manifests.items():
            (folder / name).write_bytes(content)
        failure = "npm could not download the packages with pinned hashes. Check your connection and npm settings."
        run(["npm", "ci", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund"], failure, folder)
        # esbuild's program is an optional package, one for each system, and npm says nothing if it fails to get that.
        run(["node", "node_modules/esbuild/bin/esbuild", "--version"], failure, folder)

    return cached(f"npm-{digest(*manifests.values(), sysconfig.get_platform().encode())}", install) / "node_modules"


def require_program(name: str) -> None:
    """Refuse to go on without this program of Node's."""
    if not shutil.which(name):
        raise BundleError(f"Building the bundle needs `{name}`, which is not on PATH. Install Node 20+, with npm.")


def get_pyodide(progress: Progress) -> Path:
    """The cached folder of the pinned Pyodide."""
    return get_node_modules(progress) / "pyodide"


def check_pyodide(folder: Path) -> Path:
    """Give the user's own copy of Pyodide as an absolute path, if it is whole and of the pinned version."""
    if missing := [name for name in PYODIDE_FILES if not (folder / name).is_file()]:
        raise BundleError(f"{folder} has no {missing[0]}; {_READY_COPY}.")
    if f'"{PYODIDE_VERSION}"'.encode() not in (folder / "pyodide.mjs").read_bytes():
        raise BundleError(f"{folder} holds another version of Pyodide; {_READY_COPY}.")
    return folder.absolute()


def get_wheels(progress: Progress, pins: Mapping[str, str] = WHEELS) -> list[Path]:
    """The cached wheels of the packages that pagehand needs in a page, which are downloaded the first time."""
    requirements = "".join(f"{pin} --hash=sha256:{sha256}\n" for pin, sha256 in pins.items())

    def download(folder: Path) -> None:
        progress("Downloading the page's Python packages")
        (folder / "requirements.txt").write_text(requirements)
        options = ["--no-deps", "--only-binary=:all:", "--python-version=3.14", f"--platform={_PLATFORM}"]
        options.append("--require-hashes")
        failure = "pip could not download the page's packages with their pinned hashes. Check your pip settings."
        run([sys.executable, "-m", "pip", "download", *options, "-r", "requirements.txt"], failure, folder)

    return sorted(cached(f"wheels-{digest(requirements.encode())}", download).glob("*.whl"))
