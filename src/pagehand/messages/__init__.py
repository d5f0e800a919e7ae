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
- Where a message is unclear by itself, put a comment that starts with "Translators:" on the line above it.
- Words for the model, the log or the developer are plain English strings, and do not belong here.

After changing a message, run `make messages`, which writes the catalogue again from the source; `make check` fails
until you have. That also settles a merge conflict in the catalogue.
"""

from contextvars import ContextVar
from gettext import NullTranslations

_ENGLISH = NullTranslations()

#: The reader's language. A task inherits it from whoever started it, so a page needs to set it only once, and a server
#: once for each request.
translations: ContextVar[NullTranslations] = ContextVar("pagehand.translations", default=_ENGLISH)


def gettext(message: str, /, **values: object) -> str:
    """The message in the reader's language, with `values` in its braces."""
    return translations.get().gettext(message).format(**values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """The form of the message that the reader's language has for `count`, which fills `{count}`."""
    return translations.get().ngettext(singular, plural, count).format(count=count, **values)


def N_(message: str) -> str:
    """Put a message in the catalogue, and give it back as it is, for `gettext` to translate later."""
    return message
