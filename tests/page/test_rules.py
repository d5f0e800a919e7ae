"""Which steps ask."""

import pytest

from pagehand.page.consequences import has_consequences
from tests.page.controls import CASES, asks, control


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.step} {case.html}")
def test_a_step_asks_unless_a_rule_knows_it_to_be_harmless(case):
    assert asks(case.step, control(**case.facts)) is case.asks


CHANGING = (
    "Abo kündigen|/artikel/7/loschen|Freigeben|Konto schließen|Se désabonner|Réinitialiser|/deconnexion|Darse de baja"
    "|Añadir al carrito|Apagar|Encerrar sessão|退会する|注文を取り消す|ﾛｸﾞｱｳﾄ|取消订单|確認收貨|加入购物车|تسجيل الخروج"
    "|احذف|حَذْف|حـــذف|الغاء الاشتراك|بالموافقة"
)
HARMLESS = (
    "Bestellungen|Einstellungen|Commandes|Paramètres|Pedidos|Configurações|注文履歴|設定|订单|首页|الطلبات|الإعدادات"
)


def test_words_that_change_something_are_known_in_each_of_our_languages():
    assert [text for text in CHANGING.split("|") if not has_consequences(text)] == []
    assert [text for text in HARMLESS.split("|") if has_consequences(text)] == []
