"""What the model is told of an MCP tool's result or error."""

import base64
import re
from typing import Any

from mcp import MCPError, types

from pagehand._shared import jsondata
from pagehand.actions import ActionError
from pagehand.assistant.engine import OutcomeUnknown

_TEXT_TYPE = re.compile(r"text/|application/(.+\+)?(json|xml|yaml|javascript)\b")
# The client gives these codes to an answer that it lost or could not read, so the tool may well have run.
_NO_ANSWER = (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT, types.PARSE_ERROR, types.INVALID_REQUEST)


def value_of(result: types.CallToolResult) -> Any:
    """The structured content, or else the content as text. Raises ActionError for a result that is an error."""
    text = "\n".join(map(_describe, result.content))
    structured = result.structured_content
    if result.is_error:
        raise ActionError(
            text or ("The MCP server gave no reason" if structured is None else jsondata.encode(structured))
        )
    if structured is None:
        return text
    # Text beside structured content repeats it. Files and links do not.
    attached = [_describe(block) for block in result.content if block.type != "text"]
    return {"result": structured, "attached": attached} if attached else structured


def error_for(error: Exception, status: int | None) -> Exception:
    """What to raise for a call that was sent and gave no result. `status` is that of its HTTP response, if one came."""
    is_answer = isinstance(error, MCPError) and error.code not in _NO_ANSWER
    # For an HTTP error whose body it cannot read, the client makes up an internal error.
    is_made_up = isinstance(error, MCPError) and error.code == types.INTERNAL_ERROR and (status or 0) >= 300
    if isinstance(error, MCPError) and is_answer and not is_made_up:
        return ActionError(f"The MCP server answered with error {error.code}: {error.message}")
    if status and 400 <= status < 500 and status != 408:
        return ActionError(f"The MCP server refused the call (HTTP {status}), so it did not run")
    return OutcomeUnknown("the MCP server gave no result")


def _describe(block: types.ContentBlock) -> str:
    if block.type == "text":
        return block.text
    if block.type == "resource_link":
        details = ", ".join(filter(None, (block.title or block.name, block.mime_type, block.description)))
        return f"[link to {block.uri}: {details}]"
    if block.type != "resource":
        return f"[{block.type} left out: {block.mime_type}]"
    resource = block.resource
    if isinstance(resource, types.TextResourceContents):
        return f"[file {resource.uri}]\n{resource.text}"
    if _TEXT_TYPE.match(resource.mime_type or ""):
        return f"[file {resource.uri}]\n{base64.b64decode(resource.blob).decode(errors='replace')}"
    return f"[file {resource.uri} left out: {resource.mime_type or 'binary'}]"
