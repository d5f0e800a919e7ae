"""The example's settings as they would be in production: no debugging, the manifest storage and WhiteNoise."""

from shop.settings import *  # noqa: F403
from shop.settings import BASE_DIR, MIDDLEWARE

DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1"]
STATIC_ROOT = BASE_DIR / "static"
STORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.ManifestStaticFilesStorage"}}
MIDDLEWARE = ["whitenoise.middleware.WhiteNoiseMiddleware", *MIDDLEWARE]
WHITENOISE_IMMUTABLE_FILE_TEST = r"[.-][0-9a-f]{12}\.\w+$"
CSRF_COOKIE_HTTPONLY = True
