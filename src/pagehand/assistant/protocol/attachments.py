"""A file that the user attaches to a message. The record holds this description, and the content is stored apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pagehand._shared.json_form import json_form
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.errors import AssistantError
from pagehand.assistant.protocol.fields import Fields
from pagehand.messages import gettext

MAX_FILE_BYTES = 20_000_000
MAX_FILES_PER_MESSAGE = 5
#: Every text file is stored as UTF-8 under this type, whatever its name says.
TEXT_TYPE = "text/plain"
#: An xlsx, xls or ods file, and any file that is kept only as bytes.
WORKBOOK_TYPE = BYTES_TYPE = "application/octet-stream"
#: The page action that gives files to a page. Where it is offered, even a file that the model cannot read has a use.
GIVES_FILES = "fill_fields"
#: A table, as `pagehand.tables.packing` writes it. A store keeps it as a file, under the table's name.
TABLE_TYPE = "application/x-pagehand-table"


@dataclass(frozen=True, slots=True)
class Attachment:
    """`media_type` was judged from the content, and `size` is in bytes."""

    id: str
    name: str
    media_type: str
    size: int
    #: The name and the summary of each table that was read from it. A store of files need not keep these.
    tables: tuple[Mapping[str, Any], ...] = field(default=(), hash=False)
    #: Text is stored as UTF-8. If the user's file had other bytes, they are stored too, under this id.
    original_id: str | None = None
    #: Why the model cannot read it. Only the answer to its upload has this.
    unread: str | None = None

    @property
    def is_text(self) -> bool:
        """False for an image, a PDF or a workbook."""
        return self.media_type == TEXT_TYPE

    @property
    def is_picture(self) -> bool:
        """True for an image or a PDF, which only some models can read."""
        return self.media_type.startswith("image/") or self.media_type == "application/pdf"

    @property
    def is_only_bytes(self) -> bool:
        """True for a file of which the model learns only the name."""
        return self.media_type == BYTES_TYPE and not self.tables

    to_json = json_form

    @classmethod
    def from_json(cls, data: object) -> "Attachment":
        return Fields(data, "attachment").read(cls)


class AttachedFile(NamedTuple):
    """An attachment with its content."""

    attachment: Attachment
    data: bytes


def refused_file(name: str, because: str, code: str = errors.BAD_REQUEST) -> AssistantError:
    """The error for a file that cannot be attached. `because` is one or more whole sentences."""
    return AssistantError(code, gettext("“{name}” was not attached. {because}", name=name[:100], because=because))


def too_large(limit: int) -> str:
    return gettext("It is larger than the limit of {limit} MB.", limit=limit // 1_000_000)


def check_size(name: str, size: int) -> None:
    """Raise for a file that is empty or too large. A page asks this before it reads the file."""
    if size > MAX_FILE_BYTES:
        raise refused_file(name, too_large(MAX_FILE_BYTES), errors.TOO_LARGE)
    if not size:
        raise refused_file(name, gettext("It is empty."))


def no_such_file() -> AssistantError:
    """The error for an id under which this user's conversation has no file."""
    return AssistantError(errors.NOT_FOUND, gettext("The file is no longer stored. Remove it, and attach it again."))
