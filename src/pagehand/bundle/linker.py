"""Joins an ES module and all that it imports into one file, so that the browser makes one request for them.

A bundle must build without Node, so no outside bundler can do this. It reads only the forms of `import` and `export`
that our own JavaScript uses, as Prettier writes them. Each module keeps a scope of its own. Comments and indentation
are dropped by their look alone, so no string may hold what looks like a comment, and the text of a template literal
that spans lines must not depend on its indentation.
"""

import json
import re
from pathlib import Path

from pagehand.bundle.cache import BundleError

_COMMENT = re.compile(r"^[ \t]*//.*\n|(?<=[;,]) // .*|/\*\*\s.*?\*/ ?", re.MULTILINE)
_LONG_COMMENT = re.compile(r"^[ \t]*/\*\*\n(?: *\*.*\n)*? *\*/\n", re.MULTILINE)
_INDENTATION = re.compile(r"^\s+", re.MULTILINE)
_IMPORT = re.compile(r'^import (?:(\{[^}]*\}|\* as \w+) from )?"([^"]+)";$', re.MULTILINE)
_IMPORT_STYLESHEET = re.compile(r'^import (\w+) from "([^"]+\.css)" with \{ type: "text" \};$', re.MULTILINE)
_EXPORT_LIST = re.compile(r'^export (\{[^}]*\}|\*)(?: from "([^"]+)")?;$', re.MULTILINE)
_EXPORT_DECLARATION = re.compile(r"^export ((?:async )?function\*?|const|class) ([\w$]+)", re.MULTILINE)
_UNREAD = re.compile(r"^(?:import|export) .*", re.MULTILINE)
_CSS_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def link_entry(entry: Path) -> str:
    """The entry module with its imports inlined. Its own exports stay as they are."""
    linker = _Linker()
    body = linker.without_imports(entry)
    return "\n".join([*linker.scopes, body])


def link_module(module: Path) -> str:
    """An ES module whose default export is an object with all the exports of `module`."""
    linker = _Linker()
    name = linker.include(module)
    return "\n".join([*linker.scopes, f"export default {name};\n"])


class _Linker:
    def __init__(self) -> None:
        #: One statement for each module, after those of the modules that it imports.
        self.scopes: list[str] = []
        self._names: dict[Path, str] = {}
        self._under_way: list[Path] = []

    def include(self, module: Path) -> str:
        """Give the name of the constant that holds the module's exports, adding the module if it is new."""
        module = module.resolve()
        if module in self._under_way:
            raise BundleError(f"These scripts import each other in a circle: {', '.join(map(str, self._under_way))}")
        if module not in self._names:
            self._under_way.append(module)
            body, exports = self._without_exports(module, self.without_imports(module))
            self._under_way.pop()
            self._names[module] = name = f"$module{len(self._names)}"
            self.scopes.append(f"const {name} = (() => {{\n{body}\nreturn {{ {', '.join(exports)} }};\n}})();")
        return self._names[module]

    def without_imports(self, module: Path) -> str:
        def bind(match: re.Match[str]) -> str:
            wanted, exports = match[1], self.include(module.parent / match[2])
            if wanted is None:
                return ""
            pattern = wanted.removeprefix("* as ").replace(" as ", ": ")
            return f"const {pattern} = {exports};"

        def inline(match: re.Match[str]) -> str:
            rules = _CSS_COMMENT.sub("", (module.parent / match[2]).read_text("utf-8"))
            return f"const {match[1]} = {json.dumps(' '.join(rules.split()))};"

        source = _COMMENT.sub("", _LONG_COMMENT.sub("", module.read_text("utf-8")))
        return _IMPORT.sub(bind, _IMPORT_STYLESHEET.sub(inline, _INDENTATION.sub("", source)))

    def _without_exports(self, module: Path, source: str) -> tuple[str, list[str]]:
        """Give the source, and its exports as the properties of an object literal."""
        exports = [match[2] for match in _EXPORT_DECLARATION.finditer(source)]
        for names, origin in _EXPORT_LIST.findall(source):
            holder = self.include(module.parent / origin) if origin else None
            if names == "*":
                exports.insert(0, f"...{holder}")
                continue
            for local, alias in re.findall(r"([\w$]+)(?: as ([\w$]+))?", names):
                exports.append(f"{alias or local}: {holder}.{local}" if holder else f"{alias or local}: {local}")
        source = _EXPORT_DECLARATION.sub(r"\1 \2", _EXPORT_LIST.sub("", source))
        if unread := _UNREAD.search(source):
            raise BundleError(f"{module} has a statement that cannot be linked: {unread[0]}")
        return source, exports
