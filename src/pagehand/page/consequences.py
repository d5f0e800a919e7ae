"""The words by which a link, a button or an address says that it changes something.

Each language that the assistant speaks has words for what the English list has. One too many costs only a question.
"""

import re
import unicodedata

_WHOLE_WORDS = (
    # English
    r"log ?(out|off)|sign ?(out|off)|delete|del|destroy|remove|erase|purge|discard|drop|wipe|trash|clear"
    r"|cancel|unsubscribe|subscribe|revoke|deactivate|activate|disable|enable|suspend|ban|block|terminate|disconnect"
    r"|archive|restore|reset|approve|reject|accept|decline|confirm|publish|unpublish|toggle|impersonate|leave"
    r"|save|submit|send|resend|pay|buy|purchase|refund|transfer|vote|upvote|follow|unfollow|mark as|mark all"
    r"|add to (cart|basket)|(cart|basket) add|place order|close account|end session",
    # German
    r"abmelden|abmeldung|ausloggen|l[oö]e?schen|entfernen|verwerfen|leeren|papierkorb|stornieren|k[uü]e?ndigen"
    r"|abbrechen|abbestellen|abonnieren|widerrufen|(de)?aktivieren|(ent)?sperren|blockieren|beenden|trennen|verlassen"
    r"|archivieren|wiederherstellen|zur[uü]e?cksetzen|genehmigen|freigeben|ablehnen|annehmen|akzeptieren|umschalten"
    r"|best[aä]e?tigen|ver[oö]e?ffentlichen|speichern|(ab)?senden|abschicken|(be)?zahlen|kaufen|bestellen|erstatten"
    r"|[uü]e?berweisen|abstimmen|(ent)?folgen|markieren|in den warenkorb|konto schließen",
    # French
    r"déconnexion|déconnecter|supprimer|suppression|effacer|retirer|enlever|vider|corbeille|annuler|résilier|quitter"
    r"|(dés)?abonner|désinscrire|désinscription|révoquer|(dés)?activer|suspendre|bannir|(dé)?bloquer|archiver"
    r"|restaurer|réinitialiser|approuver|valider|rejeter|refuser|accepter|confirmer|(dé)?publier|enregistrer"
    r"|soumettre|(r)?envoyer|payer|acheter|rembourser|transférer|suivre|marquer|ajouter au panier"
    r"|passer (la )?commande|fermer (le|mon) compte",
    # Spanish and Portuguese
    r"(cerrar|encerrar|terminar|finalizar) (la |a )?(sesión|sessão|cuenta|conta|compra)|salir|sair|desconectar(se)?"
    r"|eliminar|borrar|excluir|apagar|deletar|remover|quitar|descartar|vaciar|esvaziar|limpiar|limpar|papelera|lixeira"
    r"|cancelar|anular|de baja|(de)?suscribir(se|me)?|(des)?inscrever|assinar|descadastrar|revocar|revogar|abandonar"
    r"|(des)?ac?tivar|(des|in)?habilitar|desabilitar|suspender|banir|(des)?bloquear|archivar|arquivar|restaurar"
    r"|restablecer|redefinir|aprobar|aprovar|rechazar|rejeitar|recusar|aceptar|aceitar|confirmar|(des)?publicar"
    r"|guardar|salvar|(re)?enviar|pagar|comprar|reembolsar|transferir|votar|seguir|marcar (como|tod[oa]s?|tudo)"
    r"|(añadir|agregar|adicionar) (al|a la|ao) (carrito|cesta|carrinho)|(realizar|fazer) (el |o )?pedido",
    # Italian, Dutch, Polish and Russian
    r"elimina|esci|uitloggen|afmelden|verwijderen|wyloguj|usuń|выйти|выход|удалить",
)
#: These scripts put no space between words, or join an article or a pronoun to one.
_PARTS_OF_WORDS = (
    # Japanese
    r"ログアウト|ログオフ|サインアウト|削除|消去|破棄|ゴミ箱|クリア|空にする|キャンセル|取り?消|解約|退会|解除|購読"
    r"|[無有]効[化に]|停止|ブロック|終了|切断|アーカイブ|復元|リセット|承認|却下|拒否|承諾|確定|公開する|非公開"
    r"|保存|送信|支払う|購入|注文する|返金|送金|投票|フォロー|既読に|カートに",
    # Chinese, simplified and traditional
    r"退出|登出|注销|註銷|[删刪移清]除|清空|[丢丟][弃棄]|回收站|退[订訂]|[订訂][阅閱]|撤[销銷]|[停禁启啟]用|封禁|屏蔽"
    r"|[终終]止|[断斷][开開]|[归歸][档檔]|封存|恢[复復]|[还還]原|重[置设設]|[批核]准|拒[绝絕]|[驳駁]回|接受|[确確][认認]"
    r"|[发發][布佈送]|下架|儲存|提交|支付|付款|[购購][买買]|下[单單]|退款|[转轉][账帳]|[关關]注|[标標][记記]?[为為]"
    r"|加入[购購]物[车車]",
    # Arabic
    r"خروج|حذف|إزالة|مسح|إفراغ|تجاهل|المهملات|إلغاء|اشترك|إبطال|تعطيل|تفعيل|تمكين|إيقاف|حظر|إنهاء|قطع الاتصال|مغادرة"
    r"|أرشفة|استعادة|إعادة (ال)?(تعيين|ضبط)|موافقة|اعتماد|رفض|قبول|تأكيد|\bنشر\b|حفظ|إرسال|أرسل|دفع|شراء|اشتر\b"
    r"|استرداد|تحويل|تصويت|تحديد كمقروء|إلى السلة|للسلة|إتمام الطلب|إغلاق الحساب",
    # Korean
    r"삭제|로그아웃",
)


def words_of(text: str) -> str:
    """The words of a name or an address in lower case, without accents, and with one space between them."""
    return re.sub(r"[\W_\d]+", " ", _unaccented(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))


def has_consequences(text: str) -> bool:
    """Whether the text holds one of the words."""
    return _CONSEQUENCES.search(words_of(text)) is not None


def _unaccented(text: str) -> str:
    """An address drops its accents, and Arabic is written with or without vowels, hamzas and stretching lines."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each) and each not in "\u0640\u00ad")


_CONSEQUENCES = re.compile(_unaccented(rf"\b({'|'.join(_WHOLE_WORDS)})\b|{'|'.join(_PARTS_OF_WORDS)}"))
