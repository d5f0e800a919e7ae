"""The rule: once a server's tool that asked has run, the page hears of it, since what it shows may be out of date."""

from pagehand.assistant.client.conversation.transcript import Transcript
from pagehand.assistant.client.page.tab import Kept, Tab
from pagehand.assistant.protocol.history import recorded_outcome


class ServerChanges:
    """Remembers the calls that the user was asked about, across page loads too, until each has its result."""

    def __init__(self, tab: Tab, conversation_id: str) -> None:
        self._tab, self._kept = tab, Kept(tab, f"asked/{conversation_id}", version=1)
        self._asked: set[str] = set(self._kept.read(lambda fields: fields.take("callIds", list)) or ())

    def review(self, transcript: Transcript) -> None:
        """Call this whenever the transcript has news."""
        asked = self._asked | {question.call_id for question in transcript.approvals}
        results = [message for message in transcript.messages if message.tool_call_id in asked] if asked else []
        if (waiting := asked - {result.tool_call_id for result in results}) != self._asked:
            self._asked = waiting
            self._kept.write({"callIds": sorted(waiting)} if waiting else None)
        # A tool that failed may have got part of the way.
        if any(recorded_outcome(result)["status"] not in ("declined", "not_run") for result in results):
            self._tab.announce_change()
