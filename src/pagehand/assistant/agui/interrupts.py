"""An interrupt as a yes-or-no question. Anything but a recorded yes goes back to the agent as a no."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from pagehand._shared.ids import new_id
from pagehand._shared.json_form import json_form
from pagehand._shared.schema import SchemaError, compile_schema
from pagehand.assistant.protocol.errors import bad_request
from pagehand.assistant.protocol.fields import Fields, has_passed, present


@dataclass(slots=True)
class Interrupt:
    """`id`, `reason` and `tool_call_id` are the agent's. `approval_id` and `call_id` are those of our card and step."""

    id: str
    reason: str
    approval_id: str
    call_id: str
    tool_call_id: str | None = None
    message: str | None = None
    response_schema: dict[str, Any] | None = None
    expires_at: str | None = None
    approved: bool | None = None
    user_reason: str | None = None
    edited_args: dict[str, Any] | None = None
    #: False for a call of the agent's own tool. The page runs its calls as the agent made them, so no edit reaches one.
    is_page_call: bool = True

    def __post_init__(self) -> None:
        self.expires_at = _with_zone(self.expires_at)

    @classmethod
    def from_json(cls, data: object) -> "Interrupt":
        return Fields(data, "interrupt").read(cls)

    @classmethod
    def from_agent(cls, data: object) -> "Interrupt":
        """Whatever the agent sent, the question starts unanswered."""
        asked = Fields(data, "interrupt").read(cls, approval_id=new_id("approval_"), call_id=new_id("call_"))
        return replace(asked, approved=None, user_reason=None, edited_args=None)

    to_json = json_form

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and has_passed(self.expires_at)

    @property
    def is_yes_or_no(self) -> bool:
        return self._payload(True) is not None

    @property
    def is_editable(self) -> bool:
        """An agent says that it takes other arguments for the call by asking for `editedArgs`."""
        properties = (self.response_schema or {}).get("properties")
        return not self.is_page_call and isinstance(properties, dict) and "editedArgs" in properties

    def edit(self, arguments: dict[str, Any]) -> None:
        """Ask again, for these arguments. Raises AssistantError if the agent's schema refuses them."""
        if replace(self, edited_args=arguments)._payload(True) is None:
            raise bad_request("the agent does not take these arguments")
        self.edited_args, self.approval_id = arguments, new_id("approval_")

    def resume_entry(self, approved: bool | None) -> dict[str, Any]:
        """`approved` is None for a question that the user left unanswered."""
        payload = None if approved is None else self._payload(approved)
        if payload is None:
            return {"interruptId": self.id, "status": "cancelled"}
        return {"interruptId": self.id, "status": "resolved", "payload": payload}

    def _payload(self, approved: bool) -> object:
        schema = self.response_schema or {}
        if schema.get("type") == "boolean":
            return approved
        properties = schema.get("properties")
        if not properties:
            # With no schema to say that it reads the payload, an agent may take any "resolved" for a yes.
            asks_for_input = self.reason == "input_required" or schema.get("type", "object") != "object"
            return {"approved": True} if approved and not asks_for_input else None
        if not isinstance(properties, dict) or "approved" not in properties:
            return None
        payload = {"approved": approved} | present(reason=self.user_reason if "reason" in properties else None)
        payload |= present(editedArgs=self.edited_args if approved else None)
        try:
            return None if compile_schema(schema).problems(payload) else payload
        except SchemaError:
            return None


def _with_zone(moment: str | None) -> str | None:
    """Python's naive times have no zone. It is written in, or a host's `new Date` would take the time as local."""
    with suppress(ValueError):
        if moment and (parsed := datetime.fromisoformat(moment)).tzinfo is None:
            return parsed.replace(tzinfo=UTC).isoformat()
    return moment
