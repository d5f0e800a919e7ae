"""The one list of the words that mark a secret.

A field of the page with such a name is never read or filled in, and a model may not ask the user for one.
"""

import re

#: It is matched against lower-case words with one space between them. It means the same to Python and to JavaScript,
#: so a page's script can use it to leave a secret where it is.
SECRET_WORDS = "|".join(
    (
        r"\bpass ?(word|wd|phrase|code|wort)|\b(pwd|otp|totp|mfa|2 ?fa|cvv|cvc|csc|ssn)\d?\b|\bpin\b(?! to\b)",
        r"\b(secrets?|tokens?|(api|secret|private|access) ?keys?|connection string)\b",
        r"\b(card|cc) ?(number|num|no)\b|\bcredit card$",
        r"\b(sign ?in|log ?in|log ?on|verification|security|auth\w*|access|sms) code",
        r"\b(one ?time|two ?factor|two ?step|recovery|backup|confirmation|\w+ digit) (code|pin|token)",
        r"\bcode\b.{0,30}\b(sent|texted|emailed|authenticator)\b|\b(sent|texted|emailed)\b.{0,30}\bcode\b",
        r"kennwort|(bestätigungs|sicherheits|anmelde|einmal)code|kartennummer",
        r"mot de passe|code de (vérification|sécurité)|contraseña|código de (verifica|segur)|\bsenha\b",
        r"wachtwoord|hasło|пароль|密码|密碼|验证码|パスワード|認証コード|비밀번호",
    )
)


def sounds_secret(text: str) -> bool:
    """Whether a label, a question or a name such as `apiKey` speaks of a secret."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text).strip().lower()
    # As in JavaScript, a word ends at any letter that is not ASCII, so "PINコード" holds the word "pin".
    return re.search(SECRET_WORDS, words, re.ASCII) is not None
