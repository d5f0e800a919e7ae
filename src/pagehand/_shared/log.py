"""The rule of our log: no text from a user, a model or an error can start a line of its own, or give away a secret."""

import logging
import re
import traceback

from pagehand._shared.secrets import mask_secrets

#: Whatever could end a line, or steer a terminal.
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")


def make_safe(record: logging.LogRecord) -> bool:
    """A filter that makes the message one line. A traceback follows it, with a bar before each of its lines."""
    record.msg, record.args = _one_line(mask_secrets(record.getMessage())), ()
    if record.exc_info and (error := record.exc_info[1]):
        lines = mask_secrets("".join(traceback.format_exception(error))).splitlines()
        record.exc_text = "\n".join(f"  | {_one_line(line)}" for line in lines)  # A formatter prefers this to its own.
    return True


def _one_line(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


logger = logging.getLogger("pagehand")
logger.addFilter(make_safe)
