"""Undo for a fill. It follows each field through redraws, and is withdrawn once the page has saved the fields.

After a save, putting the old values back in the form would leave the saved record as it is, and only seem to undo.
A page that saved the fill by itself keeps its Undo, which then counts only if the page saves that too.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Awaitable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakSet

from pagehand._shared.abort import AbortController, AbortSignal
from pagehand.actions import ActionError
from pagehand.actions.undo import UndoRefused
from pagehand.page.facts import Element, Value
from pagehand.page.fields.facts import Block
from pagehand.page.fields.field import Captured, Field
from pagehand.page.fields.place import Place
from pagehand.page.fields.recipes import restore_field
from pagehand.page.outcome import wait_for_saving, watching_undo
from pagehand.page.steps import Page, StepContext
from pagehand.page.writes.report import Write

if TYPE_CHECKING:
    from pagehand.page.fill.files import Giving

_SAVES = re.compile(
    r"\b(save|submit|publish|update|apply|send|create|confirm|speichern|senden|enregistrer|envoyer|guardar|enviar"
    r"|absenden|übernehmen|aktualisieren|veröffentlichen|anlegen|erstellen|bestätigen|valider|soumettre|publier"
    r"|appliquer|créer|confirmer|mettre à jour|publicar|ac?tualizar|aplicar|cr[ei]ar|confirmar"
    r"|salvar|salva|opslaan|zapisz|сохранить)\b|保存|儲存|저장|送信|更新|登録|作成|適用|確定|提交|发送|发布|创建|应用|确[定认]"
    r"|حفظ|إرسال|نشر|تحديث|تطبيق|إنشاء|تأكيد",
    re.IGNORECASE,
)


class Changed(NamedTuple):
    """A field that a fill has changed."""

    place: Place
    before: Captured
    after: Value
    #: All that it then held, if it is rich text, whose value leaves some things out.
    document: list[Block]
    #: How often the user had typed in it before.
    user_edits: int
    #: Whether a write that follows its change is taken to save it, and not to search or to fetch a list's options.
    may_be_saved: bool
    #: If it was given files.
    giving: "Giving | None" = None


class Withdrawable(ABC):
    """An Undo that is offered until the page saves what it would undo."""

    def __init__(self, page: Page) -> None:
        self.page, self.withdrawal = page, AbortController()

    @abstractmethod
    def elements(self) -> list[Element]:
        """Where the changes are that a save would take in."""

    @abstractmethod
    def is_current(self) -> bool | Awaitable[bool]: ...

    @abstractmethod
    async def run(self) -> None: ...

    def notice_press(self, pressed: Element) -> None:
        """`pressed` is a button, or a form that is being submitted."""
        dom = self.page.dom
        if dom.inspect(pressed).tag != "form" and not _SAVES.search(dom.describe(pressed).name):
            return
        if any(dom.would_send(pressed, element) for element in self.elements()):
            _offered.discard(self)
            self.withdrawal.abort("saved")


class _FillUndo(Withdrawable):
    def __init__(self, page: Page, changed: list[Changed]) -> None:
        super().__init__(page)
        self._changed = changed
        #: Those of the fill, which may go on growing after its end.
        self._writes: list[Write] = page.traffic.latest.writes

    def is_current(self) -> bool:
        dom = self.page.look()

        def is_as_left(each: Changed) -> bool:
            element = each.place.element
            is_same_text = not each.document or dom.document(dom.field(element).element) == each.document
            return is_same_text and dom.value(element) == each.after

        return all(each.place.follow() and is_as_left(each) for each in self._changed)

    async def run(self) -> None:
        async with self.page.entered():
            await wait_for_saving(self.page, AbortSignal())
            if not self.is_current():
                raise UndoRefused("edited")
            has_written = any(not write.has_failed for write in self._writes)
            was_saved = has_written and any(each.may_be_saved for each in self._changed)
            async with watching_undo(self.page, self._changed[0].place.element, must_write=was_saved):
                await self._restore_all()

    async def _restore_all(self) -> None:
        dom = self.page.dom
        # Backwards first, since an earlier field may have revealed a later one. Then forwards, since restoring
        # an earlier field may have cleared a later one, or have been needed before it could take its old value.
        fields = [each for each in self._changed if not each.giving]
        for each in reversed(fields):
            with suppress(ActionError):
                await self._restore(each)
        for each in fields:
            if each.place.follow(row_may_change=True) and dom.value(each.place.element) != each.before.value:
                await self._restore(each)
            dom.set_user_edits(each.place.element, each.user_edits)
        for each in self._changed:
            if each.giving and each.place.follow(row_may_change=True):
                await each.giving.take_back(AbortSignal())

    async def _restore(self, changed: Changed) -> None:
        if changed.place.follow(row_may_change=True):
            await restore_field(Field(self.page.dom, changed.place, AbortSignal()), changed.before)

    def elements(self) -> list[Element]:
        return [each.place.element for each in self._changed if each.place.follow(row_may_change=True)]


#: The runtime keeps each of these alive for as long as it offers that Undo.
_offered: WeakSet[Withdrawable] = WeakSet()


def offer_undo(page: Page, changed: list[Changed], ctx: StepContext, label: str | None) -> None:
    """Record one Undo for all these fields. `label` names it, where the step's own label would not be true."""
    offer(_FillUndo(page, changed), ctx, label)


def offer(undo: Withdrawable, ctx: StepContext, label: str | None) -> None:
    _offered.add(undo)
    undo.page.dom.on_press(undo.elements(), _notice_press)
    ctx.on_undo(undo.run, is_current=undo.is_current, signal=undo.withdrawal.signal, label=label)


def _notice_press(pressed: Element) -> None:
    for undo in list(_offered):
        undo.notice_press(pressed)
