import re

import pytest

from pagehand._shared.platform import platform
from pagehand._shared.secrets import SECRET_SHAPES, SECRET_WORDS, mask_secrets, sounds_secret

SECRET = [
    *("Password", "newPassword", "user_passwd", "Pass phrase:", "pwd2", "PIN", "PIN code", "PINコード", "CVV2", "SSN"),
    *("Token", "reset_token", "Secret access key", "API key (production)", "APIKey", "Private key (PEM)"),
    *("Connection string", "cc-number", "Card no.", "Credit card", "Sign-in code", "Authorisation code", "2FA"),
    *("6-digit code", "Enter the code that we sent to your phone", "What are your recovery codes?"),
    *("Kennwort", "Bestätigungscode", "Mot de passe", "Contraseña", "Senha", "Пароль", "请输入密码", "パスワード"),
]
ORDINARY = [
    *("", "Postal code", "Discount code", "Passenger", "Passport", "Shipping", "Card title", "Secretary"),
    *("Pin to top", "Credit card holder", "Keywords", "Author", "Tokenizer", "Spinner", "Max tokens", "Token name"),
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


# Each is put together here, so that no scanner takes this file for a leak.
TAIL = "4eC39HqLyjWDarjtT1zdp7dcQ81xZk27bWm"
SHAPES = [
    *(prefix + TAIL for prefix in ("sk_live_", "rk_test_", "whsec_", "sk-", "sk-ant-api03-", "ghp_", "xoxb-", "AIza")),
    "AKIA" + TAIL[:16].upper(),
    f"eyJ{TAIL}.eyJ{TAIL}.{TAIL}",
    f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{TAIL}\n{TAIL}\n-----END RSA PRIVATE KEY-----",
]
SETTINGS = [
    *("/a?apikey={}&page=2", "/a?b=1&sig={}", "/a?jwt={}#top", "/a?auth={}", "/a;jsessionid={}", "/a#access_token={}"),
    *("/accounts/reset/MQ/{}", "/invite/{}?from=ann"),
    *("/a?X-Amz-Signature={}", "/in?next=/b?token={}&c=1", "/in?next=%2Fb%3Fsessionid%3D{}%26page%3D2&c=1"),
    *("/in?next=%2Fb%3Fto%3D%252Fc%253Fkey%253D{}", "postgres://ann:{}@db/shop", "redis://:{}@cache"),
    *("Authorization: Bearer {}", "Authorization: Basic {}", "x-api-key: {}", "Server=db;Password={};Pooling=true"),
    *('{{"apiKey": "{}", "model": "m"}}', "{{'password': '{}'}}", r'"{{\"client_secret\": \"{}\"}}"', "DB_PASSWORD={}"),
]
HARMLESS = [
    *("Password: required.", "max_tokens: 4096 > 2048", "input_tokens=12", "Invalid token: expected a name"),
    *("/orders?page=2&author=ann&keyword=key&postcode=1012", "https://shop.example:8000/@ann", "ann@shop.example"),
    *("SK-2031-0042-BLUE-LARGE-COTTON", "task-0123456789abcdefghijklmn", "The bearer certificate", "Basic information"),
    "550e8400-e29b-41d4-a716-446655440000",
]


@pytest.mark.parametrize("value", SHAPES)
def test_a_value_is_masked_by_its_shape(value):
    assert mask_secrets(f"Refused {value} today") == "Refused [private] today"


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_value_is_masked_by_its_name_and_the_rest_stays(setting):
    masked = mask_secrets(setting.format("hunter22x-0a1b2c3d"))
    assert masked == setting.format("[private]") == mask_secrets(masked)


@pytest.mark.parametrize("text", HARMLESS)
def test_other_text_is_not_masked(text):
    assert mask_secrets(text) == text


def test_javascript_reads_the_shapes_as_python_does():
    in_javascript = platform.matcher(SECRET_SHAPES, "i")
    for text in SHAPES + HARMLESS + [setting.format("hunter22x") for setting in SETTINGS]:
        assert in_javascript(text) == bool(re.search(SECRET_SHAPES, text, re.ASCII | re.IGNORECASE)), text


SECRET_LABELS = (
    "Masterpasswort|API-Schlüssel|Geheimzahl|Clé d'API|Numéro de carte|Code d’accès|Clave privada|Número de tarjeta"
    "|Palavra-passe|Número do cartão|暗証番号|APIキー|確認コード|API 密钥|驗證碼|银行卡号|كلمة المرور|رمز التحقق|الرقم السري"
)
PLAIN_LABELS = (
    "Schlüsselwort|Postleitzahl|Mot clé|Code postal|Palabra clave|Código postal|商品コード|邮政编码|الرمز البريدي"
)


def test_a_secrets_label_is_known_in_each_of_our_languages():
    assert [text for text in SECRET_LABELS.split("|") if not sounds_secret(text)] == []
    assert [text for text in PLAIN_LABELS.split("|") if sounds_secret(text)] == []
