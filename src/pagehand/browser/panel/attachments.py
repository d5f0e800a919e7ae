"""Attaching files by button, paste or drop, and the chips that stand for them in the composer and the transcript."""

from collections.abc import Awaitable, Mapping, Sequence
from functools import partial
from typing import Any

import js
from pyodide.ffi import JsException

from pagehand.assistant import AssistantController, Attachment
from pagehand.assistant.protocol.attachments import refused_file
from pagehand.browser._ffi.bridge import Owner, call_later
from pagehand.browser._ffi.values import or_none, to_js
from pagehand.browser._ui.dom import button, element, icon, on_single_press
from pagehand.browser._ui.labels import fill
from pagehand.browser.panel import formats
from pagehand.browser.panel.connection.memory import TabMemory
from pagehand.browser.panel.controls import CROSS_ICON, icon_button, set_text
from pagehand.messages import gettext

_CLIP_ICON = "m20 11-8.5 8.5a5 5 0 0 1-7-7L13 4a3.3 3.3 0 0 1 4.7 4.7L9.2 17.2a1.7 1.7 0 0 1-2.4-2.4L14.5 7"
_FILE_ICON = "M14 3H6v18h12V7zm0 0v4h4"
_DOWNLOAD_SECONDS = 60


def attach_file(controller: AssistantController, file: Any) -> Awaitable[bool]:
    """Attach a JavaScript `File`. It is read only if its size is within the limit."""
    if not js.File.prototype.isPrototypeOf(file):
        raise TypeError("attach takes a File")

    async def read() -> bytes:
        try:
            return bytes((await file.arrayBuffer()).to_bytes())
        except JsException:
            because = gettext("It could not be read. If it is a folder, attach the files in it.")
            raise refused_file(file.name, because) from None

    return controller.attach(file.name, (file.size, read))


async def read_as_blob(controller: AssistantController, attachment_id: str) -> Any:
    """A file's content as a `Blob`, or None. Its type is one that no browser shows as a page."""
    if (data := await controller.read_attachment(attachment_id)) is None:
        return None
    (content := js.Uint8Array.new(len(data))).assign(data)
    return js.Blob.new(js.Array.of(content), to_js({"type": "application/octet-stream"}))


class AttachmentTray:
    """`button` goes in the composer's field, and `node` above it. They are hidden if the backend takes no files."""

    def __init__(
        self,
        owner: Owner,
        controller: AssistantController,
        labels: Mapping[str, str],
        memory: TabMemory,
        text_field: Any,
    ) -> None:
        self._owner, self._controller, self._labels, self._memory = owner, controller, labels, memory
        self._text_field, self._chip_listeners = text_field, Owner(owner)
        self._picker = element("input", type="file", multiple="", hidden="")
        self.button = button("round", icon(_CLIP_ICON), aria_label=labels["attach"], part="attach", hidden="")
        self._chips = element("ul", "files", part="attachments")
        self._refusal = element("p", "file-refusal", role="alert")
        self._unread = element("p", "file-unread")
        attached = element("div", "", self._chips, self._unread, aria_live="polite")
        self.node = element("div", "", attached, self._refusal, self._picker)
        self._shown: object = None
        self._is_offered = False

    def offer(self, panel: Any) -> None:
        """Start to take files. They can be dropped anywhere on `panel`."""
        owner, self._is_offered = self._owner, True
        owner.listen(self.button, "click", lambda _: self._picker.click())
        owner.listen(self._picker, "change", lambda _: self._on_picked())
        owner.listen(self._text_field, "paste", self._on_paste)
        for kind in ("dragenter", "dragover", "dragleave", "drop"):
            owner.listen(panel, kind, self._on_drag)

    def draw(self) -> None:
        """Bring it up to date. Remembered files are shown only once we know that their owner is the one signed in."""
        state = self._controller.state
        files = state.attachments if self._memory.is_confirmed else []
        shown = files, state.uploading, state.attachment_error, self._is_offered and state.can_attach
        if shown == self._shown:
            return
        self._shown, self.button.hidden = shown, not shown[-1]
        self._chip_listeners.free()
        self._chip_listeners = Owner(self._owner)
        on_their_way = (_chip(name, self._labels["uploading"]) for name in state.uploading)
        self._chips.replaceChildren(*map(self._removable_chip, files), *on_their_way)
        set_text(self._unread, " ".join(_why_unread(file) for file in files if file.unread))
        refusal = fill(self._labels["file_refused"], message=state.attachment_error) if state.attachment_error else ""
        set_text(self._refusal, refusal)

    def _removable_chip(self, file: Attachment) -> Any:
        remove = icon_button(CROSS_ICON, fill(self._labels["remove_file"], name=file.name))
        on_single_press(self._chip_listeners, remove, partial(self._remove, file))
        return _chip(file.name, formats.file_size(file.size), remove)

    def _remove(self, file: Attachment) -> Awaitable[None]:
        self._text_field.focus()
        return self._controller.detach(file.id)

    def _attach(self, files: Any) -> None:
        for file in js.Array.from_(files):
            attach_file(self._controller, file)
        self._text_field.focus()

    def _on_picked(self) -> None:
        self._attach(self._picker.files)
        self._picker.value = ""  # Otherwise choosing the same file again would be no change.

    def _on_paste(self, event: Any) -> None:
        # Cells that are copied from a spreadsheet come as text and as a picture of it, and the user means the text.
        data = or_none(event.clipboardData)
        if data and data.files.length and not (data.getData("text/plain") and data.getData("text/html")):
            event.preventDefault()
            self._attach(data.files)

    def _on_drag(self, event: Any) -> None:
        data = or_none(event.dataTransfer)
        if data is None or not data.types.includes("Files") or not self._controller.state.can_attach:
            return
        event.preventDefault()
        event.stopPropagation()  # The page may have a drop zone of its own.
        self.button.parentNode.classList.toggle("drop-target", event.type in ("dragenter", "dragover"))
        if event.type == "drop":
            self._attach(data.files)


def sent_files(files: Sequence[Attachment], labels: Mapping[str, str]) -> Any:
    """The chips of a message's files. `download_on_click` makes them work."""
    chips = []
    for file in files:
        name = fill(labels["download_file"], name=file.name)
        file_id = file.original_id or file.id
        *titled, size = _describe(file.name, formats.file_size(file.size))
        chips.append(element("li", "", button("", *titled, aria_label=name, data_file=file_id, value=file.name), size))
    return element("ul", "files", *chips, part="attachments")


def download_on_click(owner: Owner, controller: AssistantController, root: Any) -> None:
    """Save a file when its chip is pressed. It is fetched with the page's headers, which a plain link would lack."""

    async def download(chip: Any) -> None:
        if (blob := await read_as_blob(controller, chip.dataset.file)) is not None:
            url = js.URL.createObjectURL(blob)
            element("a", href=url, download=chip.value).click()
            call_later(_DOWNLOAD_SECONDS, lambda: js.URL.revokeObjectURL(url))

    def on_click(event: Any) -> Any:
        chip = or_none(event.target.closest(".files [data-file]"))
        return None if chip is None else download(chip)

    owner.listen(root, "click", on_click)


def _why_unread(file: Attachment) -> str:
    return gettext(
        "The assistant can give “{name}” to the page, but cannot read it. {because}",
        name=file.name[:100],
        because=file.unread,
    )


def _chip(name: str, note: str, *controls: Any) -> Any:
    return element("li", "", *_describe(name, note), *controls)


def _describe(name: str, note: str) -> tuple[Any, ...]:
    return icon(_FILE_ICON), element("bdi", "file-name", name, title=name), element("bdi", "file-note", note)
