"""For the tests that run Django in this process. The journeys start a whole store with the real settings."""

import os

for name in [name for name in os.environ if name.startswith(("AGENTSTORE_", "STRIPE_", "DATABASE_URL", "REDIS_URL"))]:
    if name not in ("AGENTSTORE_CACHE", "AGENTSTORE_CHROMIUM"):
        del os.environ[name]  # so no test can reach a real model, Stripe, or the developer's own data

from marketplace.config.settings import *  # noqa: E402, F403

SECRET_KEY = "for-tests"
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
SERVESTATIC_AUTOREFRESH = True  # or each new client would begin by reading every static file
