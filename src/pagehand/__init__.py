"""Safe hands on a web page for an AI assistant."""

from pagehand._shared.abort import AbortController, Aborted, AbortSignal

__version__ = "0.1.0"
__all__ = ["AbortController", "AbortSignal", "Aborted", "__version__"]
