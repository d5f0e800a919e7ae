"""A stock Pyodide on the test's site, with the wheels that its full distribution would have."""

import hashlib
import json
import shutil
import zipfile

from pagehand.bundle.downloads import get_pyodide, get_wheels


def serve_pyodide(site):
    """At /pyodide/. Gives the lock file as published."""
    folder = shutil.copytree(get_pyodide(print), site.root / "pyodide")
    published = json.loads((folder / "pyodide-lock.json").read_text())
    wheels = {}
    for wheel in [*get_wheels(print), _pure_rpds(site.root)]:
        name, version = wheel.name.split("-")[:2]
        wheels[name.replace("_", "-")] = version, wheel
        shutil.copy(wheel, folder)

    # Ours, in place of wheels on the CDN or, where the lock has no entry, on the package index.
    added = {"markdown-it-py": ["mdurl"], "rpds-py": ["pyrsistent", "pyrsistent-as-rpds-py"]}
    packages = {}
    for name, (version, wheel) in wheels.items():
        entry = published["packages"].get(name) or {"imports": [], "install_dir": "site", "package_type": "package"}
        depends = [each for each in entry.get("depends", ()) if each.replace("_", "-") in wheels] + added.get(name, [])
        file = {"file_name": wheel.name, "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest()}
        packages[name] = entry | file | {"name": name, "version": version, "depends": depends}
    (folder / "pyodide-lock.json").write_text(json.dumps(published | {"packages": packages}))
    return published


def _pure_rpds(folder):
    """The real one is compiled, and is published for Pyodide only on its CDN."""
    info = "rpds_py-0.30.0.dist-info"
    with zipfile.ZipFile(path := folder / "rpds_py-0.30.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("rpds.py", "from pyrsistent_as_rpds.pure import *\n")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: rpds-py\nVersion: 0.30.0\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path
