"""Asks the database about a whole column of values that must be unique, where a form would ask once for each row."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import models

from pagehand.django.admin_tools import records

_PLAIN_TEXT = (models.CharField, models.SlugField, models.EmailField)


class FreeValues:
    """The texts in these rows that no record has. A form checks any other value itself, and words the error.

    Only columns with a constraint in the database count, so a value that is taken after this has looked still fails.
    """

    def __init__(self, model: Any, rows: Sequence[Mapping[str, Any]]) -> None:
        self._free: dict[str, set[str]] = {}
        for field in model._meta.concrete_fields if model.validate_unique is models.Model.validate_unique else ():
            if field.unique and type(field) in _PLAIN_TEXT and field.model._meta.managed:
                names = field.name.casefold(), str(field.verbose_name).casefold()
                given = {str(value).strip() for row in rows for key, value in row.items() if key.casefold() in names}
                free = self._free[field.name] = set()
                for batch in records.batches([text for text in given if text.isprintable()]):
                    # The database may take two spellings for one, so a batch is free as a whole or not at all.
                    if not records.stored(field.model).filter(**{f"{field.name}__in": batch}).exists():
                        free.update(batch)

    @contextmanager
    def sparing(self, record: Any) -> Iterator[None]:
        """Meanwhile, the record asks nothing about a value that is free. Each value is free for one record only."""

        def validate_unique(exclude: Any = None) -> None:
            known = {name for name, free in self._free.items() if getattr(record, name) in free}
            for name in known:
                self._free[name].remove(getattr(record, name))
            type(record).validate_unique(record, {*(exclude or ()), *known})

        if self._free:
            record.validate_unique = validate_unique
        try:
            yield
        finally:
            vars(record).pop("validate_unique", None)
