"""What a write's status means for its call. The step's own page and the page that settles it go by the same rule."""


def has_failed(status: object) -> bool:
    """`status` is an HTTP status, or one of the words in `page/writes/report.py`."""
    return status >= 400 if isinstance(status, int) else status in ("blocked", "network error", "unanswered")
