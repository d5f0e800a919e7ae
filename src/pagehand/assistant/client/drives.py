"""One drive after another. The rule: a controller has one current drive, and beginning the next ends that one."""

import asyncio

from pagehand.assistant.client.card import Card
from pagehand.assistant.client.drive import Act, Drive
from pagehand.assistant.client.moves import Role, Situation
from pagehand.assistant.client.session import Session


class Drives:
    """The drives of one controller. One that has been ended may still be finishing, so its task is kept here."""

    def __init__(self) -> None:
        self.current: Drive | None = None
        #: Once this is set, a new drive is ended as soon as it begins.
        self.is_closed = False
        self._tasks: set[asyncio.Future[None]] = set()

    @property
    def is_working(self) -> bool:
        """Whether the current drive has anything under way."""
        return self.current is not None and self.current.is_working

    @property
    def is_driving(self) -> bool:
        """Whether that work is a turn of this tab's own, and not one that it only watches."""
        return self.current is not None and self.current.is_working and self.current.role == "driver"

    @property
    def card(self) -> Card | None:
        """The card of the page call that is under way."""
        return self.current.page_call.card if self.current and self.current.page_call else None

    def begin(self, session: Session, act: Act, role: Role, *, stop: bool = False) -> Drive:
        """End the current drive, and start `act` at once. With `stop`, the ending is the user's Stop."""
        if self.current:
            self.current.end(stop=stop)
        self.current = drive = Drive(session, role)
        if self.is_closed:
            drive.end(stop=False)
        self._tasks.add(task := asyncio.ensure_future(drive.run(act)))
        task.add_done_callback(self._tasks.discard)
        return drive

    def begin_next(self, session: Session, act: Act, role: Role) -> Drive:
        """End the current drive, and start `act` once that has finished."""
        previous = self.current

        async def wait_then_act(drive: Drive) -> Situation:
            if previous:
                await asyncio.shield(previous.finished)
            return await act(drive)

        return self.begin(session, wait_then_act, role)

    def leave(self, session: Session) -> None:
        """End the work on a conversation. An action that is running finishes, and its result is still delivered."""
        if self.current and (self.current.page_call or self.current.move == "perform"):
            self.begin_next(session, Drive.deliver, "watcher")
        if self.current:
            self.current.end(stop=False)
