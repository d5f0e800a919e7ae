"""The names that each module exports. They are read and not imported, since the browser package needs a page."""

import ast


def exports_under(source):
    """By module: the names in a literal `__all__`, and those that are imported as themselves."""
    found = {}
    for path in sorted(source.rglob("*.py")):
        module = ".".join(path.relative_to(source).with_suffix("").parts).removesuffix(".__init__")
        text = path.read_text("utf-8")
        for node in ast.walk(ast.parse(text)) if path.stem == "__init__" or "__all__" in text else ():
            match node:
                case ast.Assign([ast.Name("__all__")], ast.List() as listed):
                    found[module] = set(ast.literal_eval(listed))
                case ast.alias(name, alias) if name == alias:
                    found.setdefault(module, set()).add(name)
    return found
