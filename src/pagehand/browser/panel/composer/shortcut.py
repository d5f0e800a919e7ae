"""The keys that reach the text field from anywhere on the page, and the hint that tells the user of them."""

import re
from collections.abc import Mapping
from typing import Any

from pagehand.browser._ffi.bridge import Owner, host
from pagehand.browser._ui.dom import element

#: `web/launcher` has the same default. No browser uses these keys, and they type no character on any layout.
SHORTCUT = "Control+."

# A key alone, or with Shift alone, would be taken from every field of the page.
_KEYS = re.compile(r"|(Shift\+)?((Control|Alt|Meta)\+)+(Shift\+)?[!-*,-~]|((Control|Alt|Meta|Shift)\+)*F\d\d?")


def check_shortcut(keys: object) -> None:
    """Raise ValueError unless these are keys that we can listen for."""
    if not isinstance(keys, str) or not _KEYS.fullmatch(keys):
        raise ValueError(
            f'The shortcut must be keys such as "Control+.", "Alt+K" or "F2", or "" for none, not {keys!r}'
        )


def offer_shortcut(owner: Owner, panel: Any, field: Any, keys: str, labels: Mapping[str, str]) -> None:
    """The hint stands beside the field. Screen readers hear of the keys from the field itself."""
    shown = keys.replace("Control", labels["control_key"])
    field.setAttribute("aria-keyshortcuts", keys)
    field.after(element("kbd", "", shown, title=labels["shortcut"], dir="ltr", aria_hidden="true", part="shortcut"))
    owner.on_free(host.reachByShortcut(keys, panel, field))
