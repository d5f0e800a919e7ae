"""Runs Django's ORM, which blocks, for code on the event loop. No request's transaction is ever around it."""

import asyncio
import hashlib
import json
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError
from django.db import close_old_connections

from pagehand._shared.abort import DeadlinePassed, bounded
from pagehand.assistant import AssistantError, Owner
from pagehand.assistant.protocol.errors import storage_failure
from pagehand.messages import current_language, speaking
from pagehand.messages.language import Language

P = ParamSpec("P")
T = TypeVar("T")
logger = logging.getLogger("pagehand")

#: A database that has not answered after this long counts as away.
STORAGE_SECONDS = 10

_STORAGE_THREADS = ThreadPoolExecutor(4, thread_name_prefix="pagehand-storage")


def in_storage_thread(method: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Make a storage method of blocking queries async. Whatever goes wrong in it is raised as a storage error."""

    def call(language: Language, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        # Connections are treated as a request treats them, so CONN_MAX_AGE, health checks and pools all apply.
        close_old_connections()
        try:
            with speaking(language):
                return method(*arguments, **keywords)
        finally:
            close_old_connections()

    async def run(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            work = asyncio.wrap_future(_STORAGE_THREADS.submit(call, current_language(), *arguments, **keywords))
            return await bounded(work, seconds=STORAGE_SECONDS)
        except AssistantError:
            raise
        except DeadlinePassed:
            logger.error("The conversation database gave no answer within %d seconds", STORAGE_SECONDS)
            raise storage_failure("silent") from None
        except Exception as error:
            logger.error("The conversation database failed. Has `manage.py migrate` been run? %r", error)
            raise storage_failure("unavailable") from error

    return run


def digest(*ids: str) -> str:
    """The key of the row that these ids name."""
    return hashlib.sha256(json.dumps(ids).encode()).hexdigest()


def owned_by(owner: Owner) -> dict[str, Any]:
    """The fields of an `OwnedRow` that say whose it is."""
    try:
        user_id = get_user_model()._meta.pk.to_python(owner.user_id)
    except ValidationError:
        user_id = None
    return {"owner_key": digest(*owner), "user_id": user_id}
