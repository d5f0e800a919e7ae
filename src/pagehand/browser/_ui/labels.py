"""A label is a message with a name, by which a host can give words of its own in the catalogue's place."""

import re
from collections.abc import Mapping

from pagehand._shared.checks import check_keys
from pagehand._shared.json_form import camel
from pagehand.messages import current_language, gettext


def merge_labels(defaults: Mapping[str, str], given: Mapping[str, str] | None) -> dict[str, str]:
    """The host's words, and the rest in the user's language. Keys may be spelt as in Python or as in JavaScript."""
    labels = {} if given is None else given
    if not isinstance(labels, Mapping) or not all(isinstance(text, str) for text in labels.values()):
        raise TypeError("Labels must map names to text")
    names = {camel(name): name for name in defaults}
    check_keys([camel(key) for key in labels], names, "The labels")
    ours = {name: current_language().translate(message) or message for name, message in defaults.items()}
    return ours | {names[camel(key)]: text for key, text in labels.items()}


def fill(label: str, **values: object) -> str:
    """Put values in a label's braces. Unknown braces stay as they are, so a host's label cannot raise."""

    def write(match: re.Match[str]) -> str:
        # A label that is nothing but one value needs nothing around that.
        text = current_language().write if match[0] != label else str
        return text(values[match[1]]) if match[1] in values else match[0]

    return re.sub(r"\{(\w+)\}", write, label)


def captioned(label: str, text: str = "") -> str:
    """A label before the text that it is about. Leave the text out where it follows in a node of its own."""
    # Translators: Only the punctuation is yours, as in "Delete: Monday's orders".
    return gettext("{label}: {text}", label=label, text=text)
