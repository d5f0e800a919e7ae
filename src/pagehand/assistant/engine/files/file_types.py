"""Judges an uploaded file by its content. Its name and the type that a browser claims for it count for nothing."""

# A page has only the modules that are imported by name, and `decode` finds these by itself.
import encodings.utf_8_sig
import encodings.utf_16
import encodings.utf_16_be
import encodings.utf_16_le  # noqa: F401
import json
import re

from pagehand._shared import jsondata
from pagehand.assistant.protocol import errors
from pagehand.assistant.protocol.attachments import TEXT_TYPE, check_size, refused_file
from pagehand.messages import N_, gettext

MAX_TEXT_CHARS = 100_000
MAX_NAME_CHARS = 200

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "application/pdf": rb"(\xef\xbb\xbf)?\s{0,100}%PDF-",
}
_OFFICE_FILE = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")
# Text has no control characters but tabs, line ends, escapes, and the mark with which old Windows programs end a file.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")
_WEB_PAGE = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->)*+<(?:!doctype\s+)?(?:\w+:)?(?:html|svg|head|body|script|iframe|meta)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
# Control characters, and those that turn the direction of text, with which "exe.txt" can be made to read "txt.exe".
_UNSAFE_IN_A_NAME = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ACCEPTED = N_("Attach an image (JPEG, PNG, GIF or WebP), a PDF or a text file.")


def plain_name(name: str) -> str:
    """The file's name, without folders and hidden characters. A long one keeps its end, where the extension is."""
    last_part = re.split(r"[/\\]", jsondata.mend(name[-MAX_NAME_CHARS:]))[-1]
    return _UNSAFE_IN_A_NAME.sub("", last_part).strip() or "file"


def judge(name: str, data: bytes) -> tuple[str, bytes]:
    """The file's media type and the content to store. Raises AssistantError, naming the cause, to refuse the file."""
    check_size(name, len(data))
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return media_type, data
    if _OFFICE_FILE.match(data):
        raise refused_file(name, gettext("It is a spreadsheet, a document or an archive. Save it as CSV or PDF first."))
    return TEXT_TYPE, _as_text(name, data).encode()


def _as_text(name: str, data: bytes) -> str:
    try:
        text = data.decode(json.detect_encoding(data))
    except (UnicodeDecodeError, LookupError):
        # Windows' older encodings cannot be told apart, and a wrong guess would change people's names unseen.
        advice = (
            gettext(_ACCEPTED)
            if b"\0" in data
            else gettext("It is not UTF-8 text. Save it as “CSV UTF-8”, or with the encoding UTF-8.")
        )
        raise refused_file(name, advice) from None
    if len(text) > MAX_TEXT_CHARS:
        raise refused_file(
            name,
            gettext("Its text is longer than the limit of {limit:,} characters.", limit=MAX_TEXT_CHARS),
            errors.TOO_LARGE,
        )
    if _CONTROL_CHARACTER.search(text):
        raise refused_file(name, gettext(_ACCEPTED))
    if _WEB_PAGE.match(text):
        raise refused_file(name, gettext("HTML and SVG can hold scripts. Attach a screenshot or a PDF of it."))
    if not text.strip():
        raise refused_file(name, gettext("It is empty."))
    return re.sub(r"\r\n?", "\n", text).removesuffix("\x1a")
