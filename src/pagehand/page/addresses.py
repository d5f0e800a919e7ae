"""Addresses, as the model and the cards may see them."""

import re
from urllib.parse import urlsplit

from pagehand._shared.secrets import sounds_secret

_PASSWORD = re.compile(r"^([^/]+//[^/:@]*):[^/@]*@")
_PARAMETER = re.compile(r"(?<=[?&#])([^=&#?]+)=[^&#]+")
#: In an address these stand for a secret too, though on a field they would not.
_SECRET_PARAMETER = re.compile(r"token|secret|csrf|signature|^(code|key)$", re.IGNORECASE)


def without_secrets(url: str) -> str:
    """The address, without a password in it or the values of parameters that sound secret."""

    def masked(parameter: re.Match[str]) -> str:
        name = parameter[1]
        return f"{name}=[private]" if _SECRET_PARAMETER.search(name) or sounds_secret(name) else parameter[0]

    return _PARAMETER.sub(masked, _PASSWORD.sub(r"\1@", url))


def view_of(url: str) -> tuple[str, str]:
    """What tells one view of a single-page app from another: the path, or a route after the `#`."""
    parts = urlsplit(url)
    return parts.path, parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!/")) else ""
