"""The one list of the words that mark a secret, and of the shapes by which a secret's value gives itself away.

A field of the page with such a name or value is never read or filled in, and a model may not ask the user for one.
"""

import re

#: It is matched against lower-case words with one space between them. It means the same to Python and to JavaScript,
#: so a page's script can use it to leave a secret where it is.
SECRET_WORDS = "|".join(
    (
        r"\bpass ?(word|wd|phrase|code|wort)|\b(pwd|otp|totp|mfa|2 ?fa|cvv|cvc|csc|ssn)\d?\b|\bpin\b(?! to\b)",
        r"\b(secrets?|(?<!max )tokens?|(api|secret|private|access|signing|encryption|licen[cs]e|ssh|master) ?keys?)\b"
        r"(?! (name|label|description|limit|count|type|usage|scopes?|expir\w+)$)",
        r"\b(connection string|social security|(seed|recovery) phrase|jwt|session ?id)\b",
        r"\b(card|cc) ?(number|num|no)\b|\bcredit card$",
        r"\b(sign ?in|log ?in|log ?on|verification|security|auth\w*|access|sms) code",
        r"\b(one ?time|two ?factor|two ?step|recovery|backup|confirmation|\w+ digit) (code|pin|token)",
        r"\bcode\b.{0,30}\b(sent|texted|emailed|authenticator)\b|\b(sent|texted|emailed)\b.{0,30}\bcode\b",
        r"(kenn|pass)wort|kartennummer|kartenprüf|geheim(zahl|nummer|schlüssel)|sozialversicherungsnummer",
        r"(bestätigungs|sicherheits|anmelde|einmal|zugangs|verifizierungs|wiederherstellungs|authentifizierungs)code",
        r"(api|zugriffs|lizenz|ssh|private[rn]?|geheime[rn]?) ?schlüssel|(zugriffs|zugangs)token",
        r"mot de passe|phrase secrète|cryptogramme|numéro de (la )?(carte|sécurité sociale)|jeton (d acc|d auth|api)",
        r"code (de (vérification|sécurité|confirmation|connexion|récupération)|secret|confidentiel|d accès|à usage)",
        r"\b(clé|clave|chave) (d |de |da )?(api|secr[eè]t|priv|accès|acceso|licen|ssh)",
        r"contraseña|\bsenha\b|palavra passe|número d[eao] (la )?(tarjeta|cartão|seguridad social)",
        r"código de (verifica|segur|confirma|acces|acess|recupera|autentica|un solo uso|uso único)",
        r"パスワード|パスコード|パスフレーズ|暗証番号|(認証|確認|セキュリティ|リカバリー?|バックアップ)コード|ワンタイム",
        r"カード番号|マイナンバー|秘密鍵|シークレット|(api ?|アクセス|ライセンス)(キー|トークン)",
        r"密[码碼]|口令|[验驗][证證][码碼]|(安全|校验|动态|恢复)[码碼]|[密私金][钥鑰]|令牌|卡[号號]|助[记記][词詞]",
        r"كلم[ةه] (ال)?(مرور|سر)|(رقم|رمز|مفتاح) (ال)?سري|رقم (ال)?بطاق|مفتاح (api|الوصول|(ال)?خاص|الترخيص)",
        r"(رمز|كود) (ال)?(تحقق|ت[أا]كيد|[أا]مان|دخول|مرور|مصادقة|وصول|تفعيل|استرداد)",
        r"wachtwoord|hasło|пароль|비밀번호",
    )
)

MASK = "[private]"

#: In an address these names stand for a secret, though on a field some would not.
_PARAMETER = (
    r"(?:[\w.-]{0,40}(?:token|secret|passw|pwd|csrf|xsrf|signature|credential|jwt|sess(?:ion)?[_-]?(?:id|key)"
    r"|(?:api|access|private|auth|subscription)[_-]?(?:key|code)|saml(?:response|request))[\w.-]{0,40}"
    r"|code|key|sig|auth|authorization|session|sid|otp|hmac|pass)"
)
#: A value that is a secret wherever it stands. It means the same to Python and to JavaScript, in any case of letters.
#: Its four groups hold what leads up to a value, and that stays when the value is masked.
SECRET_SHAPES = "|".join(
    (
        rf"([?&#;]{_PARAMETER}=|(?:passw(?:or)?d|secret|token|api_?key)(?:_key)?=[\"']?)[^&#;\s\"'<>]+",
        # The same in an address that is itself the value of a parameter, such as `next`.
        rf"(%(?:25)*(?:3f|26|23){_PARAMETER}%(?:25)*3d)(?:(?!%(?:25)*26)[^&#\s\"'<>])+",
        r"(://[^\s/:@]{0,100}:)[^\s/?#]{1,200}(?=@)",
        r"(\bbearer (?=[\w.~+/-]{0,40}\d)|\bauthorization[\"']?: ?[\"']?(?:basic|bearer|token) "
        r"|/(?:reset|reset[_-]password|password[_-]reset|verify|confirm|invite|invitations?|magic[_-]?link|token)/"
        r"(?:\w{1,8}/)?(?=[a-z_-]{0,40}\d)(?=[\w-]{16})"
        r"|hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w.~+/=-]{8,}",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{1,40}-----|$)",
        r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w.-]*",  # A JSON Web Token.
        # The prefixes that issuers give their keys, so that a scanner can find one that has leaked.
        r"\b(?:[sr]k_(?:live|test)_|whsec_|github_pat_|glpat-|xox[abeprs]-|sk-(?:ant|proj|or|svcacct)-)[\w-]{8,}",
        r"\b(?:sk-|gh[opsur]_|gsk_|xai-|hf_|npm_|shp(?:at|ss|ca)_|dop_v1_)[a-z\d]{20}[\w-]*",
        r"\b(?:A[KS]IA[A-Z\d]{16}\b|AIza[\w-]{35}|(?:ya29\.|pypi-AgE|GOCSPX-)[\w.-]{20,}|SG\.[\w-]{22}\.[\w-]{20,})",
    )
)

_SHAPES = re.compile(SECRET_SHAPES, re.ASCII | re.IGNORECASE)
_NAME_OF_A_VALUE = re.compile(r"(?<![\w-])([\w-]{2,60})(?:\\?[\"'])? ?([:=]) ?")
_VALUE = re.compile(r"""(?:\\?["'])((?:[^"'\\\n]|\\[^"'])+)|([^\s&#;,"'<>)}]+)""")


def mask_secrets(text: str) -> str:
    """The text with `[private]` for each value that has a secret's shape, or a secret's name as in `password=…`."""
    text = _SHAPES.sub(rf"\1\2\3\4{MASK}", text)
    kept, position = [], 0
    for name in _NAME_OF_A_VALUE.finditer(text):
        if name.start() < position or not sounds_secret(name[1]) or not (value := _VALUE.match(text, name.end())):
            continue
        bare = value[2] or ""
        is_count = bare.isdigit() and name[1].lower().endswith("tokens")
        is_prose = name[2] == ":" and bare.rstrip(".!?").isalpha() and len(bare) < 20  # "Password: required"
        if not (is_count or is_prose):
            kept += [text[position : value.start(2 if bare else 1)], MASK]
            position = value.end()
    return "".join(kept) + text[position:]


def sounds_secret(text: str) -> bool:
    """Whether a label, a question or a name such as `apiKey` speaks of a secret."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text).strip().lower()
    # As in JavaScript, a word ends at any letter that is not ASCII, so "PINコード" holds the word "pin".
    return re.search(SECRET_WORDS, words, re.ASCII) is not None
