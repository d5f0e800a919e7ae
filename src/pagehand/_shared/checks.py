"""Checks of what a host passes in. Each raises an error that names `subject`, so the host can find its mistake."""

from collections.abc import Collection

#: The longest delay that a browser's timer can hold.
MAX_TIMEOUT_MS = 2**31 - 1


def check_keys(given: Collection[object], known: Collection[str], subject: str) -> None:
    """Refuse any key that is not known, since a misspelt one would otherwise be ignored in silence."""
    for key in given:
        if key not in known:
            raise TypeError(f"{subject}: unknown field {key!r}; the fields are {', '.join(known)}")


def check_milliseconds(value: object, subject: str, least: int = 1) -> None:
    """Refuse anything but a duration that a timer can wait for."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= MAX_TIMEOUT_MS:
        raise ValueError(f"{subject} must be from {least} to {MAX_TIMEOUT_MS} milliseconds, not {value!r}")


def check_function(value: object, subject: str) -> None:
    """Refuse anything but a function or None."""
    if value is not None and not callable(value):
        raise TypeError(f"{subject} must be a function")
