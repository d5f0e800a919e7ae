"""Which control turns a table's page."""

import pytest

from pagehand.page.table_facts import NearbyControl
from pagehand.page.tables.pager import Pager


def controls(text, is_in_pager):
    """Each is a name, perhaps with `=` and its classes."""
    pairs = (each.partition("=") for each in text.split("|"))
    return [NearbyControl(at, name, marks, is_in_pager, False, False) for at, (name, _, marks) in enumerate(pairs)]


@pytest.mark.parametrize(
    ("text", "is_in_pager", "wanted"),
    [
        ("«|‹|›|»", True, "›"),
        ("«|1|2|3|»", True, "2"),
        ("2|10|Next ›", True, "Next ›"),
        ("Nächste Seite", False, "Nächste Seite"),
        ("Go to next page=data-[disabled]:dim disabled:dim", True, "Go to next page"),
        ("Next=page-item disabled|Last", True, None),
        ("Next 5 Pages=jump-next|right=pagination-next", True, "right"),
        ("2|3|4", False, "2"),
        ("Load more", False, "Load more"),
        ("前のページ|次のページ", False, "次のページ"),
        ("الصفحة السابقة|الصفحة التالية", False, "الصفحة التالية"),
        *((name, False, name) for name in ("التالي", "下页", "Carregar mais", "もっと見る", "加载更多", "عرض المزيد")),
        ("2|Next step|Save and go to next|Delete next|›", False, None),
    ],
)
def test_the_next_page(text, is_in_pager, wanted):
    found = Pager(controls(text, is_in_pager)).next
    assert (found and found.name) == wanted
