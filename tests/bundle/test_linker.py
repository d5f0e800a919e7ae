import json
import subprocess

import pytest

from pagehand.bundle import BundleError
from pagehand.bundle.linker import link_entry, link_module


def write(folder, **modules):
    for name, source in modules.items():
        (folder / f"{name}.js").write_text(source, "utf-8")
    return folder / "index.js"


def printed_by(source):
    return json.loads(subprocess.check_output(["node", "--input-type=module"], input=source, text=True))


def test_linked_modules_keep_their_own_scopes_and_run_once(tmp_path):
    (tmp_path / "look.css").write_text('/* A note. */\na::after {\n  content: "x";\n}\n')
    index = write(
        tmp_path,
        log="export const log = [];\n",
        one='import { log } from "./log.js";\nconst name = "one";\nlog.push(name);\nexport { name as first };\n',
        two='import * as all from "./log.js";\n// A note.\nconst name = "//two/**/"; // A note.\n'
        "/** @param {string} text */\nexport function shout(text) {\n  return text + name + all.log;\n}\n",
        both='export * from "./one.js";\nexport { shout as loud } from "./two.js";\n',
        index='import {\n  first as name,\n  loud,\n} from "./both.js";\nimport "./one.js";\n'
        'import look from "./look.css" with { type: "text" };\nconsole.log(JSON.stringify([loud(name), look]));\n',
    )
    assert printed_by(link_entry(index)) == ["one//two/**/one", 'a::after { content: "x"; }']
    assert "A note" not in link_entry(index)


@pytest.mark.parametrize(
    ("modules", "cause"),
    [
        ({"index": 'import "./other.js";\n', "other": 'import "./index.js";\n'}, "in a circle"),
        ({"index": "export let count = 0;\n"}, "cannot be linked: export let count"),
        ({"index": 'import other from "./other.js";\n'}, "cannot be linked: import other"),
    ],
)
def test_what_cannot_be_linked_is_named(tmp_path, modules, cause):
    with pytest.raises(BundleError, match=cause):
        link_module(write(tmp_path, **modules))
