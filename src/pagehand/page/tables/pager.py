"""Which of the controls around a table turns its page. Only one that says so, and says nothing else, is chosen."""

import re
from itertools import pairwise

from pagehand.page.table_facts import NearbyControl

_ARROWS = "‹›«»<>←→❮❯⟨⟩"
_NEXT = (
    r"next|older|weiter|nächste|vor|suivante?|siguiente|próxim[ao]|seguinte|successiv[ao]|avanti|volgende|nästa|næste"
    r"|neste|następna|další|далее|следующая|вперёд|下一页|下一頁|次へ|次|다음"
    r"|nächster|下页|后页|次の?ページへ?|التالي|التالية"
)
_PREVIOUS = (
    r"prev|previous|newer|zurück|vorherige|précédente?|anterior|precedente|vorige|föregående|forrige|poprzednia"
    r"|předchozí|назад|предыдущая|上一页|上一頁|前へ|前|이전"
    r"|上页|前页|前の?ページへ?|السابق|السابقة"
)
_FIRST = r"first|erste|première|primera|primeira|prima|eerste|första|первая|首页|首頁|第一页|最初へ?|先頭へ?|الأولى?"
_PAGE = r"page|seite|página|pagina|sida|side|strona|stránka|страница|ページ|(?:ال)?صفحة"
_MORE = re.compile(
    r"(load|show|view|see) (\d+ )?more( \w+)?|mehr (laden|anzeigen)|(voir|afficher) plus|(ver|cargar) más"
    r"|weitere( \w+)? (laden|anzeigen)|(en )?(voir|charger) plus|mostrar más|(ver|carregar|mostrar) mais"
    r"|(もっと|さらに)(見る|表示|読み込む)|(加载|載入|显示|顯示|查看)更多|(عرض|تحميل|إظهار) المزيد"
)
_OFF = re.compile(r"([\w-]*[-_])?(disabled|active|current|selected)")
_NUMBER = re.compile(rf"(?:(?:go to )?(?:{_PAGE}) )?(\d+)")


class Pager:
    """The pager as it is now. `number` is that of the page that it shows, counting from the first."""

    def __init__(self, controls: list[NearbyControl], number: int = 1) -> None:
        self._controls, self._number = controls, number

    @property
    def next(self) -> NearbyControl | None:
        """None on the last page. Words are surer than numbers, which may be page sizes, and » may mean the last."""
        found = (
            self._worded(_NEXT, "next") or self._numbered(self._number + 1) or self._arrow("›>→❯⟩") or self._arrow("»")
        )
        more = [each for each in self._controls if _MORE.fullmatch(_plain(each.name))]
        return _usable(found or more)

    @property
    def first(self) -> NearbyControl | None:
        """None if this is the first page, or if no control leads straight there."""
        if (back := self._back) and not _usable(back):
            return None
        return _usable(self._worded(_FIRST, "first")) or _usable(self._numbered(1))

    @property
    def previous(self) -> NearbyControl | None:
        return _usable(self._back)

    @property
    def _back(self) -> list[NearbyControl]:
        return self._worded(_PREVIOUS, "prev(ious)?") or self._arrow("‹<←❮⟨") or self._arrow("«")

    def _worded(self, words: str, mark: str) -> list[NearbyControl]:
        """One in a pager comes first. Should another be a wizard's, what it sends is held, as for any click."""
        pattern = re.compile(rf"(go to )?(the )?(({_PAGE}) )?({words})( ({_PAGE}))?")
        named = [each for each in self._controls if pattern.fullmatch(_plain(each.name))]
        marked = [
            each
            for each in self._controls
            if each.is_in_pager
            and re.search(rf"(?<![a-z]){mark}(?![a-z])", each.marks.lower())
            and "jump" not in each.marks
        ]
        return [each for each in named if each.is_in_pager] or marked or named

    def _numbered(self, number: int) -> list[NearbyControl]:
        found = ((each, _NUMBER.fullmatch(each.name.lower().replace(",", ""))) for each in self._controls)
        return [
            each
            for each, match in found
            if match and int(match[1]) == number and (each.is_in_pager or self._is_in_a_run(each))
        ]

    def _is_in_a_run(self, control: NearbyControl) -> bool:
        """Links that are numbered 2, 3, 4 are a pager, whatever their classes."""
        place = self._controls.index(control)
        numbers = [int(each.name) for each in self._controls[max(0, place - 1) : place + 2] if each.name.isdecimal()]
        return len(numbers) > 1 and min(abs(a - b) for a, b in pairwise(numbers)) <= 2

    def _arrow(self, arrows: str) -> list[NearbyControl]:
        return [each for each in self._controls if each.is_in_pager and each.name.strip() in list(arrows)]


def _plain(name: str) -> str:
    return name.lower().strip(f" .…{_ARROWS}")


def _usable(controls: list[NearbyControl]) -> NearbyControl | None:
    """Of a pager above the table and another below it, either will do."""
    for each in controls:
        if not (each.is_disabled or each.is_current or any(map(_OFF.fullmatch, each.marks.lower().split()))):
            return each
    return None
