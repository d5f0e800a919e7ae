"""Every sentence that a user reads goes through here, and so into one catalogue: `locale/pagehand.pot`.

    gettext("Remove {name}", name=file.name)
    ngettext("Fill in {count} field", "Fill in {count} fields", len(fields))

    _WORDS = {"click": N_("Click {name}"), "hover": N_("Point at {name}")}
    gettext(_WORDS[how], name=name)

- A message is a literal, and a whole sentence or a whole label. Languages order and bend their words differently, so
  never join one from parts: write a message for each case. Braces take data, such as a name or a number, and never
  words of ours. Whole sentences may follow one another.
- Call `gettext` when the words are needed, and never as a module is imported: a page starts from a snapshot that
  all languages share, and a server answers users of many. A table marks its messages with `N_`.
- Never call it inside an f-string, where extraction cannot see it.
- Give a number as a number, so that it is written as the reader's language writes it.
- Where a message is unclear by itself, put a comment that starts with "Translators:" on the line above it.
- Words for the model, the log or the developer are plain English strings, and do not belong here. A sentence
  that both the user and the model read does, and the model gets `in_english(sentence)`.

After changing a message, run `make messages`, which writes the catalogue again from the source; `make check` fails
until you have. That also settles a merge conflict in the catalogue. It then gives each language's `.po` file an entry
that is empty, or a guess marked `fuzzy`, and `tests/messages` fails until you have translated those.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from pagehand.messages.language import Language

_of_request: ContextVar[Language] = ContextVar("pagehand.language")
_of_page = Language()


class _Translated(str):
    """A sentence in the reader's language, which remembers what it says in English."""

    english: str


def current_language() -> Language:
    """The language of whoever will read what is being written now."""
    return _of_request.get(_of_page)


def set_page_language(language: Language) -> None:
    """A page has one reader, so this holds for all of its tasks, and for those that are running already."""
    global _of_page
    _of_page = language


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """For one request to a server. A task that starts inside the block keeps the language for as long as it runs."""
    token = _of_request.set(language)
    try:
        yield
    finally:
        _of_request.reset(token)


def gettext(message: str, /, **values: object) -> str:
    """The message in the reader's language, with `values` in its braces."""
    return _say(current_language().translate(message), message, values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """The form of the message that the reader's language has for `count`, which fills `{count}`."""
    english = singular if count == 1 else plural
    return _say(current_language().translate(singular, count), english, {"count": count, **values})


def N_(message: str) -> str:
    """Put a message in the catalogue, and give it back as it is, for `gettext` to translate later."""
    return message


def in_english(text: str) -> str:
    """What `gettext` would have given a reader of English. Any other text is given back as it is."""
    return text.english if isinstance(text, _Translated) else text


def in_place_of(english: str, sentence: str) -> str:
    """For a cause that is worded only in English. Whoever reads another language gets the more general `sentence`."""
    return _translated(sentence, english) if isinstance(sentence, _Translated) else english


def _say(translation: str | None, message: str, values: Mapping[str, object]) -> str:
    english = message.format_map({k: in_english(v) if isinstance(v, str) else v for k, v in values.items()})
    return english if translation is None else _translated(current_language().fill(translation, values), english)


def _translated(text: str, english: str) -> str:
    sentence = _Translated(text)
    sentence.english = english
    return sentence
