"""Who is asking. The host's `authenticate` decides that on every route, and a request's body never does."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from pagehand.assistant import Owner


@dataclass(frozen=True)
class User:
    """A signed-in user, as `authenticate` gives it. Conversations are kept under `id`."""

    id: str
    permissions: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.id, str):
            raise TypeError(f"A User's id must be text, so write User(str(id)); this is a {type(self.id).__name__}")


def key_of(owner: Owner) -> str:
    """A stable name for the owner that does not spell out their id. A tab uses it to notice that its user changed."""
    return hashlib.sha256(json.dumps(["pagehand-user", *owner]).encode()).hexdigest()[:32]
