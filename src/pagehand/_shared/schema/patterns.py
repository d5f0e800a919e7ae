r"""Searches a text for a JavaScript pattern without backtracking, so that no text can hang a page or a server.

A model chooses the text, and nothing can interrupt a native regular expression: `^(a+)+$` needs hours for 45 letters.
So the platform's engine only checks the pattern's syntax, and says which single characters a class such as `\d` takes.

We follow all the ways through the pattern at once. A set of places in the text is an integer, whose bit `i` is the
place before character `i`. Each part of the pattern takes the places where it may start, and gives those
where it may end.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from itertools import accumulate
from operator import or_

from pagehand._shared.platform import Matcher, platform

#: A unit of work is about a microsecond. Ordinary patterns need a few for each character, at most.
MAX_WORK = 1_500_000
MAX_GROUP_DEPTH = 30

_ESCAPES = {
    "u": r"[pPu]\{[^}]*\}|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u\w{4}|x\w\w|c\w",
    "": r"u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[A-Za-z]|0[0-7]{0,2}",
}
_TOKEN = r"\[(?:\\.|[^\]\\])*\]|\((?:\?(?:[:=!]|<[=!]|<[^>]*>|))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|\\(?:%s|.)|."
_REPEAT = re.compile(r"([*+?]|\{(\d+)(,?)(\d*)\})\??")
#: Backreferences and inline flags, which places alone cannot express. A pattern with one is left to the platform.
_BEYOND_US = re.compile(r"\\[1-9kc]|\(\?")


class TooComplex(Exception):
    """Validation passed its limit of nesting or work."""


class _Text:
    """One search's text, and the work that is left for it."""

    def __init__(self, text: str, pattern_length: int) -> None:
        self.length, self.everywhere = len(text), (2 << len(text)) - 1
        self._backwards, self._distinct = text[::-1], set(text)
        self._work = min(MAX_WORK, 20 * (pattern_length + 10) * (len(text) + 10))
        self._known: dict[object, int] = {}

    def charge(self, steps: int = 1) -> None:
        self._work -= steps * (1 + self.length // 10_000)
        if self._work < 0:
            raise TooComplex

    def before(self, takes: Matcher) -> int:
        """The places before each character that `takes` accepts."""
        self.charge()
        if takes not in self._known:
            self._work -= len(self._distinct) + self.length // 50
            digits = {ord(character): "1" if takes(character) else "0" for character in self._distinct}
            self._known[takes] = int(self._backwards.translate(digits) or "0", 2)
        return self._known[takes]

    def where(self, part: "_Part", way: int) -> int:
        """The places at which `part` can end, wherever it starts."""
        if part not in self._known:
            self._known[part] = part(self, self.everywhere, way)
        return self._known[part]


#: Takes a text, the places to start from, and the way to read: 1 is forwards, and -1 is backwards.
_Part = Callable[[_Text, int, int], int]


def _character(takes: Matcher, text: _Text, places: int, way: int) -> int:
    return (places & text.before(takes)) << 1 if way > 0 else places >> 1 & text.before(takes)


def _run(takes: Matcher, text: _Text, places: int, way: int) -> int:
    """Any number of such characters. Each round doubles the length of the runs that are crossed in one stride."""
    starts, stride = text.before(takes), 1
    while starts:
        text.charge()
        places |= (places & starts) << stride if way > 0 else places >> stride & starts
        starts, stride = starts & starts >> stride, stride * 2
    return places


def _sequence(parts: list[_Part], text: _Text, places: int, way: int) -> int:
    for part in parts[::way]:
        places = places and part(text, places, way)
    return places


def _either(parts: list[_Part], text: _Text, places: int, way: int) -> int:
    text.charge()
    return reduce(or_, (part(text, places, way) for part in parts))


def _repeat(part: _Part, least: int, most: int | None, text: _Text, places: int, way: int) -> int:
    for _ in range(least):
        text.charge()
        before, places = places, part(text, places, way)
        if places == before:
            break
    if most is None and isinstance(part, partial) and part.func is _character:
        return _run(part.args[0], text, places, way)
    new, count = places, least
    while new and count != most:
        text.charge()
        new = part(text, new, way) & ~places
        places, count = places | new, count + 1
    return places


def _look(opening: str, part: _Part, text: _Text, places: int, _way: int) -> int:
    """What lies ahead of a place matches if reading it backwards can end there."""
    found = text.where(part, 1 if "<" in opening else -1)
    return places & (~found if opening.endswith("!") else found)


def _edge(token: str, text: _Text, places: int, _way: int) -> int:
    if token in "^$":
        return places & (1 if token == "^" else 1 << text.length)
    words = text.before(_class_of(r"\w", ""))
    return places & (words ^ words << 1 if token == r"\b" else ~(words ^ words << 1))


@lru_cache(maxsize=4096)
def _class_of(token: str, flags: str) -> Matcher:
    if len(token) == 1 and token != ".":
        return token.__eq__
    return lru_cache(maxsize=256)(platform.matcher(f"^(?:{token})$", flags))


def _parse(tokens: list[str], flags: str) -> _Part:
    """Take tokens off the end of the list, up to the bracket that closes this group."""
    branches: list[list[_Part]] = [[]]
    while tokens and (token := tokens.pop()) != ")":
        parts = branches[-1]
        if token == "|":
            branches.append([])
        elif token.startswith("("):
            group = _parse(tokens, flags)
            parts.append(partial(_look, token, group) if token[-1] in "=!" else group)
        elif token in ("^", "$", r"\b", r"\B"):
            parts.append(partial(_edge, token))
        elif repeat := _REPEAT.fullmatch(token):
            sign, least, comma, most = repeat.groups()
            bounds = {"*": (0, None), "+": (1, None), "?": (0, 1)}.get(sign)
            bounds = bounds or (int(least), int(most or least) if most or not comma else None)
            parts.append(partial(_repeat, parts.pop(), *bounds))
        else:
            parts.append(partial(_character, _class_of(token, flags)))
    return partial(_either, [partial(_sequence, parts) for parts in branches])


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Matcher:
    """Compile a JavaScript regular expression, or raise ValueError. The search raises TooComplex past its limit."""
    try:
        flags, native = "u", platform.matcher(pattern, "u")
    except ValueError:
        # Escapes such as `\:` are common in schemas, and only legal without the Unicode flag.
        flags, native = "", platform.matcher(pattern, "")
    tokens = re.findall(_TOKEN % _ESCAPES[flags], pattern, re.DOTALL | re.ASCII)
    if any(map(_BEYOND_US.fullmatch, tokens)):
        return native
    if max(accumulate((token[0] == "(") - (token == ")") for token in tokens), default=0) > MAX_GROUP_DEPTH:
        raise ValueError(f"its groups are nested more than {MAX_GROUP_DEPTH} deep")
    whole = _parse(tokens[::-1], flags)
    return lambda text: _Text(text, len(pattern)).where(whole, 1) != 0
