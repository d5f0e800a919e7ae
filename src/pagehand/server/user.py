"""Who is asking. The host's `authenticate` decides that on every route, and a request's body never does."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from pagehand.assistant import Owner


@dataclass(frozen=True)
class User:
    """A signed-in user, as `authenticate` gives it. Conversations are kept under `id`.

    `host_user` is your own object for the user, which tools get as `ctx.user`. It is never stored or sent anywhere.
    """

    id: str
    permissions: Sequence[str] = ()
    _: KW_ONLY
    host_user: Any = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.id, str):
            raise TypeError(f"A User's id must be text, so write User(str(id)); this is a {type(self.id).__name__}")


def key_of(owner: Owner) -> str:
    """A stable name for the owner that does not spell out their id. A tab uses it to notice that its user changed."""
    return hashlib.sha256(json.dumps(["pagehand-user", *owner]).encode()).hexdigest()[:32]
