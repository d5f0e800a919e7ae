"""Stands in for a model on a page that has only the page actions. It matches a few patterns, and is not a model.

Like a model, it knows the page only from the outline that `read_page` gives.
"""

import json
import re
from collections.abc import Generator
from typing import Any

from pagehand.assistant import Completion, CompletionRequest, ToolCall

#: Yields one call, is sent its result, and returns what to say.
Plan = Generator[ToolCall, Any, str]

FIELD = re.compile(r'- (?:textbox|combobox|spinbutton) "(.+?)".*?\[(?:ref=(e\d+)|private)\]')
HELP = """I only match patterns, and that was not one of them. These are, and you can join them with **then**:

- Set company Fjord Timber, country Norway, since 2024-05-17
- Click Save
- Click Remove for Baobab Paper
- Read the page"""


def plain(text: object) -> str:
    return re.sub(r"([\\`*_\[\]|<>~])", r"\\\1", str(text))


def fill(settings: str, outline: str) -> Plan:
    """Each setting begins with the label of a field, and the rest of it is the value."""
    refs, fields = dict(FIELD.findall(outline)), []
    for setting in re.split(r",\s*|\s+and\s+", settings):
        label = next((label for label in refs if setting.lower().startswith(f"{label.lower()} ")), None)
        if label is None:
            return f"I found no field for “{plain(setting)}”. The fields are {plain(', '.join(refs))}."
        if not refs[label]:
            return f"**{plain(label)}** is private, so please fill it in yourself."
        fields.append({"ref": refs[label], "value": re.sub(r"^\s*(to\s+)?", "", setting[len(label) :])})
    result = yield ToolCall("", "fill_fields", {"fields": fields})
    return f"I filled in {plain(', '.join(field['label'] for field in result['fields']))}."


def click(name: str, row: str, outline: str) -> Plan:
    found, current_row = [], ""
    for line in outline.lower().splitlines():
        if line.lstrip().startswith("- row"):
            current_row = line
        control = re.search(rf'- (?:button|link) "{re.escape(name.lower())}".*?\[ref=(e\d+)\]', line)
        if control and row.lower() in current_row:
            found.append(control[1])
    if len(found) != 1:
        return f"I found {len(found)} controls that match “{plain(name)}”, so I clicked nothing."
    result = yield ToolCall("", "click", {"ref": found[0]})
    return plain(" ".join(result.get("said", []) + result.get("notes", [])) or f"I clicked {name}.")


def steps_for(command: str) -> Plan:
    setting = re.fullmatch(r"(?:set|fill in)\s+(.+)", command, re.I)
    clicking = re.fullmatch(r"(?:click|press)\s+(.+?)(?:\s+for\s+(.+))?", command, re.I)
    if not (setting or clicking or re.match(r"read\b", command, re.I)):
        return HELP
    outline = (yield ToolCall("", "read_page", {}))["outline"]
    if setting:
        return (yield from fill(setting[1], outline))
    if clicking:
        return (yield from click(clicking[1], clicking[2] or "", outline))
    return f"This is all that a model is shown:\n\n````\n{outline}\n````"


def next_reply(request: CompletionRequest) -> Completion:
    """Nothing is kept between requests, so the commands are replayed against the results that this turn has had."""
    start = max(index for index, message in enumerate(request.messages) if message.role == "user")
    text, *later = request.messages[start:]
    responses = [json.loads(message.content) for message in later if message.role == "tool"]
    said: list[str] = []
    for command in re.split(r"[,;.]?\s+(?:and )?then\s+|;\s*", text.content.strip(" .")[:500], flags=re.I):
        steps, result = steps_for(command), None
        try:
            while True:
                call = steps.send(result)
                if not responses:
                    return Completion(tool_calls=[call])
                response = responses.pop(0)
                if not response["ok"]:
                    cause = (
                        "you said no."
                        if response.get("reason") == "user"
                        else response.get("detail") or response["message"]
                    )
                    return Completion("\n\n".join([*said, f"I stopped there: {plain(cause)}"]))
                result = response["result"]
        except StopIteration as finished:
            said.append(finished.value)
        if result is None or (call.name == "read_page" and not command.lower().startswith("read")):
            break  # The command was not carried out, and those after it may depend on it.
    return Completion("\n\n".join(said))


class PageStandIn:
    async def complete(self, request: CompletionRequest) -> Completion:
        reply = next_reply(request)
        if reply.content:
            request.on_delta(reply.content)
        return reply
