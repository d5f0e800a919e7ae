import re

import pytest

from pagehand._shared.platform import platform
from pagehand._shared.secrets import SECRET_WORDS, sounds_secret

SECRET = [
    *("Password", "newPassword", "user_passwd", "Pass phrase:", "pwd2", "PIN", "PIN code", "PINコード", "CVV2", "SSN"),
    *("Token", "reset_token", "Secret access key", "API key (production)", "APIKey", "Private key (PEM)"),
    *("Connection string", "cc-number", "Card no.", "Credit card", "Sign-in code", "Authorisation code", "2FA"),
    *("6-digit code", "Enter the code that we sent to your phone", "What are your recovery codes?"),
    *("Kennwort", "Bestätigungscode", "Mot de passe", "Contraseña", "Senha", "Пароль", "请输入密码", "パスワード"),
]
ORDINARY = [
    *("", "Postal code", "Discount code", "Passenger", "Passport", "Shipping", "Card title", "Secretary"),
    *("Pin to top", "Credit card holder", "Keywords", "Author", "Tokenizer", "Spinner"),
]


@pytest.mark.parametrize("text", SECRET)
def test_words_for_a_secret(text):
    assert sounds_secret(text)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_words(text):
    assert not sounds_secret(text)


def test_javascript_reads_the_list_as_python_does():
    in_javascript = platform.matcher(SECRET_WORDS, "u")
    for words in map(str.lower, SECRET + ORDINARY):
        assert in_javascript(words) == bool(re.search(SECRET_WORDS, words, re.ASCII)), words
