"""Addresses, as the model and the cards may see them, and where they may really lead."""

import re
from urllib.parse import unquote, urlsplit

from pagehand._shared.secrets import mask_secrets
from pagehand._shared.unseen import without_unseen

#: Browsers take a backslash for a slash, and after a scheme they need neither.
_HOST = re.compile(r"(?:\bhttps?:[/\\]*|(?<![\w/\\])[/\\]{2,})(?:[^/\\?#&\s]{0,200}@)?([\w.:\[\]-]+)", re.IGNORECASE)
_BARE_HOST = re.compile(
    r"[?&](?:to|url|u|go|goto|next|dest\w*|target|redir\w*|return\w*|continue|link|out)="
    r"((?:[a-z\d-]+\.)+(?!(?:html?|php|aspx?|jsp|pdf)\b)[a-z]{2,})(?=[/&#?]|$)",
    re.IGNORECASE,
)
#: "http" in Base64.
_ENCODED_ADDRESS = re.compile(r"[=/](aHR0c[\w+/-]{8,})")
_MOST_ENCODINGS = 3


def without_secrets(text: str) -> str:
    """An address, or any other text of the page, without its secrets and the characters that nobody sees."""
    return mask_secrets(without_unseen(text))


def other_site_in(url: str, *values: str) -> str | None:
    """The host of another site that an address, or a value sent with it, names. A redirect may go there."""
    parts = urlsplit(url)
    for text in (f"{parts.path}?{parts.query}#{parts.fragment}", *values):
        for _ in range(_MOST_ENCODINGS):
            text = unquote(text)
        text = re.sub(r"[\t\r\n]", "", text)
        for host in (*_HOST.findall(text), *_BARE_HOST.findall(text), *_ENCODED_ADDRESS.findall(text)):
            if host.lower() != parts.netloc.lower():
                return str(host)
    return None


def view_of(url: str) -> tuple[str, str]:
    """What tells one view of a single-page app from another: the path, or a route after the `#`."""
    parts = urlsplit(url)
    return parts.path, parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!/")) else ""
