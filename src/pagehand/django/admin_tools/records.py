"""Records as the database holds them: their lock, their values, and all that depends on them."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import connections, router, transaction
from django.utils.crypto import salted_hmac

#: The most records in one call that writes.
MAX_RECORDS = 5000
_BATCH = 500

#: A record's values by the names of its fields, each as JSON text.
State = dict[str, str]


@contextmanager
def one_transaction(model: Any, pks: Iterable[object]) -> Iterator[None]:
    """All or nothing, with these records locked from the start, so that what is checked in it stays true."""
    with ExitStack() as transactions:
        # The History may be in another database. Its transaction is the outer one, and so ends as the records' did.
        for alias in dict.fromkeys(map(router.db_for_write, (apps.get_model("admin.LogEntry"), model))):
            if (connection := connections[alias]).vendor == "sqlite":
                # SQLite has one lock for everything. The connection is this call's own, and ends with it.
                connection.ensure_connection()
                connection.transaction_mode = "IMMEDIATE"
            transactions.enter_context(transaction.atomic(using=alias))
        for batch in batches(sorted(valid_keys(model, pks))):
            lock(model, batch)
        yield


@contextmanager
def rolled_back(model: Any) -> Iterator[None]:
    """For a check before the user's yes. A form may write as it validates, such as a tag that is new to it."""
    with transaction.atomic(using=(alias := router.db_for_write(model))):
        yield
        transaction.set_rollback(True, using=alias)


def lock(model: Any, pks: Any) -> None:
    """Make other writers of these records wait until the transaction ends."""
    list(stored(model).filter(pk__in=pks).order_by("pk").select_for_update().values_list("pk"))


def stored(model: Any) -> Any:
    """All of a model's records, from the database that is written to, since a replica may lag."""
    return model._base_manager.using(router.db_for_write(model))


def valid_keys(model: Any, pks: Iterable[object]) -> set[Any]:
    """Those of the values that could be a key, as the model holds them."""
    keys = set()
    for pk in pks:
        with suppress(ValidationError, TypeError, ValueError):
            keys.add(model._meta.pk.to_python(pk))
    return keys - {None}


def state_of(record: Any, many_to_many: Collection[str] = ()) -> State:
    """The fields that people set. The model keeps the others itself, such as a time of change or a place in a tree."""
    state = {
        field.name: json.dumps(
            None if field.value_from_object(record) is None else field.value_to_string(record), default=str
        )
        for field in record._meta.concrete_fields
        if field.editable and not field.primary_key
    }
    for field in record._meta.many_to_many:
        if field.name in many_to_many:
            state[field.name] = json.dumps(sorted(str(each.pk) for each in getattr(record, field.name).all()))
    return state


def value_in(model: Any, name: str, text: str) -> Any:
    """One value of a `State`, as the model holds it."""
    field, value = model._meta.get_field(name), json.loads(text)
    if field.many_to_many:
        return list(stored(field.related_model).filter(pk__in=value))
    return None if value is None else field.to_python(value)


def states(model: Any, pks: Iterable[object], many_to_many: Collection[str] = ()) -> dict[str, State]:
    """The state of each of these records that exists, by its key."""
    found = (each for batch in batches(list(valid_keys(model, pks))) for each in stored(model).filter(pk__in=batch))
    return {str(record.pk): state_of(record, many_to_many) for record in found}


def digest(data: object) -> str:
    """A short text that changes when the data does. A page may read it, so it is keyed against guesses at the data."""
    return str(
        salted_hmac("pagehand.admin", json.dumps(data, sort_keys=True, default=str), algorithm="sha256").hexdigest()
    )


def digest_with_dependents(groups: Iterable[tuple[Any, Iterable[object]]]) -> str:
    """A digest of these models' records, and of every record that refers to one of them, however indirectly."""
    seen: dict[tuple[str, str], object] = {}
    waiting = [stored(model).filter(pk__in=batch) for model, pks in groups for batch in batches(list(pks))]
    while waiting:
        opts = (queryset := waiting.pop()).model._meta
        new = [record for record in queryset if (opts.concrete_model._meta.label, str(record.pk)) not in seen]
        for record in new:
            # The link of a many-to-many field gets a new key each time it is made, so only its two ends count.
            seen[opts.concrete_model._meta.label, str(record.pk)] = [
                None if opts.auto_created else record.pk,
                state_of(record),
            ]
        for batch in batches(new):
            for relation in opts.get_fields(include_hidden=True):
                if relation.auto_created and not relation.concrete and (relation.one_to_one or relation.one_to_many):
                    waiting.append(stored(relation.related_model).filter(**{f"{relation.field.name}__in": batch}))
                elif hasattr(relation, "bulk_related_objects") and relation.one_to_many:
                    waiting.append(relation.bulk_related_objects(batch, queryset.db))
    return digest(sorted(json.dumps([label, values], default=str) for (label, _), values in seen.items()))


def batches(items: list[Any]) -> Iterator[list[Any]]:
    """The items, in lists that are short enough for one query."""
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
