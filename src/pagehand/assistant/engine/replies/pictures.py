"""The rule: an image or a PDF is sent for a few replies, and after that only when the model asks to see it again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pagehand._shared import jsondata
from pagehand.assistant.engine.tools.definition import Tool, ToolContext
from pagehand.assistant.protocol.attachments import Attachment
from pagehand.assistant.protocol.records import Message
from pagehand.messages import gettext

#: Enough to read the page, open a form, fill it in from the file, and check the result.
REPLIES_WITH_A_FILE = 4
_SHOW = "show_attachment"


def with_old_pictures_left_out(messages: Sequence[Message]) -> list[Message]:
    """The messages without the images and PDFs that the model has had for long enough. A line names each."""
    sent = list(messages)
    replies, asked_for = 0, set()
    for index in range(len(messages) - 1, -1, -1):
        message = messages[index]
        if message.role == "assistant":
            if replies < REPLIES_WITH_A_FILE:
                calls = (call for call in message.tool_calls or () if call.name == _SHOW)
                asked_for |= {str(call.arguments.get("id")) for call in calls if isinstance(call.arguments, dict)}
            replies += 1
        elif replies >= REPLIES_WITH_A_FILE and (old := [f for f in _pictures_of(message) if f.id not in asked_for]):
            kept = tuple(file for file in message.attachments if file not in old)
            sent[index] = replace(message, content="\n".join([*map(_line_for, old), message.content]), attachments=kept)
    return sent


def show_attachment_tool(messages: Sequence[Message]) -> Tool | None:
    """The tool that brings a file back. None for a conversation that has no image and no PDF."""
    names = {file.id: file.name for message in messages for file in _pictures_of(message)}

    async def run(args: dict[str, Any], ctx: ToolContext) -> str:
        if args["id"] not in names:
            return f"There is no such file. The ids are: {jsondata.encode(names)}"
        return f"Look for the file in the message that attached it, for your next {REPLIES_WITH_A_FILE} replies."

    def label(args: dict[str, Any]) -> str:
        return gettext("Look at “{name}” again", name=names.get(args["id"], "?"))

    description = "See an attached image or PDF again, once it is no longer shown to you. Never guess what it said."
    schema = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
    return Tool(_SHOW, description, schema, approval_required=False, label=label, run=run) if names else None


def _pictures_of(message: Message) -> list[Attachment]:
    return [file for file in message.attachments if file.media_type.startswith(("image/", "application/pdf"))]


def _line_for(file: Attachment) -> str:
    return f"[The attached file {jsondata.encode(file.name)} is no longer shown. To see it, give {_SHOW} {file.id}.]"
