"""The functions of `web/page/index.js`, which gather facts about the page and send events to it."""

from typing import Any

from pagehand.browser._ffi.parts import script_of


class _Script:
    """Looks each function up once. The part must have been loaded by then."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Python's own tools probe for such names, also where there is no page.
            raise AttributeError(name)
        self.__dict__[name] = function = getattr(script_of("page"), name)
        return function


dom = _Script()
