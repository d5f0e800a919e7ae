"""Safe hands on a web page for an AI assistant."""

import logging

from pagehand._shared.abort import AbortController, Aborted, AbortSignal
from pagehand._shared.log import make_safe

logging.getLogger("pagehand").addFilter(make_safe)

__version__ = "0.1.0"
__all__ = ["AbortController", "AbortSignal", "Aborted", "__version__"]
