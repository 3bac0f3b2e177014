"""Everything comes from the environment, which `agentstore up` fills in for the embedded stack."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from agents_runtime.core import folders
from agents_runtime.effects import tracing
from marketplace.config import logs, mail, numbers, previews, storage
from marketplace.gateway import connection

_MODE = os.environ.get("AGENTSTORE_MODE") or "local"
if _MODE not in ("local", "production"):
    raise ImproperlyConfigured(f"AGENTSTORE_MODE is {_MODE!r}. Set it to local or production.")
LOCAL_MODE = _MODE == "local"
LEASE_S = float(os.environ.get("AGENTSTORE_LEASE_S") or 20)
RATE_LIMIT = numbers.whole("AGENTSTORE_RATE_LIMIT", default=6_000)
DRAIN_S = numbers.whole("AGENTSTORE_DRAIN_S", default=60, least=0)
SANDBOXES = numbers.optional("AGENTSTORE_SANDBOXES")
RETENTION_DAYS = numbers.optional("AGENTSTORE_RETENTION_DAYS", least=30)  # a run can be contested for 14
PREVIEW_URL = previews.wildcard_url()
PREVIEW_IDLE_S = previews.idle_s()
tracing.collector()
connection.current()  # in production, no process starts with the fake Stripe or with half of its settings

SECRET_KEY = os.environ.get("AGENTSTORE_SECRET_KEY", "")
_URL = urlsplit(os.environ.get("AGENTSTORE_URL", ""))
PUBLIC_URL = f"{_URL.scheme}://{_URL.netloc}" if _URL.netloc else ""
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [_URL.hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _URL.scheme == "https"
SECURE_SSL_REDIRECT = not LOCAL_MODE and _URL.scheme == "https"  # see web/transport.py
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if SECURE_SSL_REDIRECT else None
# Browsers' preload lists take no domain with less than a year, so by default nobody can put the operator's on one.
SECURE_HSTS_SECONDS = numbers.whole("AGENTSTORE_HSTS_DAYS", default=30, least=0) * 86_400 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SESSION_COOKIE_NAME = "agentstore_session"  # cookies ignore ports, and loopback is shared with other projects
CSRF_COOKIE_NAME = "agentstore_csrf"
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 1024 * 1024

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.sitemaps",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "rest_framework",
    "drf_spectacular",
    "marketplace.accounts",
    "marketplace.organisations",
    "marketplace.ledger",
    "marketplace.search",
    "marketplace.tariffs",
    "marketplace.catalog",
    "marketplace.earnings",
    "marketplace.payouts",
    "marketplace.payments",
    "marketplace.memories",
    "marketplace.skills",
    "marketplace.vault",
    "marketplace.runs",
    "marketplace.installs",
    "marketplace.races",
    "marketplace.measurements",
    "marketplace.ratings",
    "marketplace.receipts",
    "marketplace.evidence",
    "marketplace.studio",
    "marketplace.improvements",
    "marketplace.moderation",
    "marketplace.bounties",
    "marketplace.contests",
    "marketplace.doors",
    "marketplace.notifications",
    "marketplace.triggers",
    "marketplace.books",
    "marketplace.personal_data",
    "marketplace.web",
]
MIDDLEWARE = [
    "marketplace.web.transport.behind_the_proxy",
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "marketplace.api.metrics.timing",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    # The last one is not async, so those above it share a thread, instead of each changing threads twice.
    "marketplace.web.content_policy.apply",
]
ROOT_URLCONF = "marketplace.config.urls"
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_DATABASE = dj_database_url.parse(os.environ.get("DATABASE_URL") or "postgresql:///agentstore", conn_health_checks=True)
_DATABASE["OPTIONS"] = {
    "pool": {"min_size": 1, "max_size": 8, "timeout": 15},
    "connect_timeout": 5,
    # A frozen process must not keep a run or a wallet locked.
    "options": "-c idle_in_transaction_session_timeout=30s -c lock_timeout=20s -c jit=off",
    **_DATABASE.get("OPTIONS", {}),
}
DATABASES = {"default": _DATABASE}

_REDIS_URL = os.environ.get("REDIS_URL") or "unix:///nonexistent"
_REDIS_TIMEOUTS = {"socket_connect_timeout": 2, "socket_timeout": 5}
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": _REDIS_URL,
        "OPTIONS": _REDIS_TIMEOUTS,
    }
}
CHANNEL_LAYERS = {
    "default": {
        # It carries only "look again" hints, so losing one costs a second. The events are in PostgreSQL.
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": _REDIS_URL, "socket_timeout": None}]},  # redis-py would drop idle watchers
    }
}
CELERY_BROKER_URL = _REDIS_URL.replace("unix://", "redis+socket://")
CELERY_BROKER_TRANSPORT_OPTIONS = _REDIS_TIMEOUTS
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY = False  # workers also look for runs in the database
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = 3  # a task only hands its run to the worker's event loop; two may wait for mail
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# A worker takes both queues unless told otherwise. Runs that share a process with chores are slower to be heard.
RUNS_QUEUE, CHORES_QUEUE = "celery", "chores"
CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in (RUNS_QUEUE, CHORES_QUEUE)}
_CHORES = ("evidence", "moderation", "notifications", "payments", "payouts", "personal_data", "receipts", "search")
CELERY_TASK_ROUTES = {name: {"queue": CHORES_QUEUE} for name in ("runs.notify", *(f"{app}.*" for app in _CHORES))}
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "runs.sweep", "schedule": 2.0, "options": {"expires": 10}},
    "notify": {"task": "runs.notify", "schedule": 15.0, "options": {"expires": 15}},
    "index": {"task": "search.catch_up", "schedule": 10.0, "options": {"expires": 10}},
    "receipts": {"task": "receipts.sign", "args": [600], "schedule": 2.0, "options": {"expires": 2}},
    "old receipts": {"task": "receipts.sign", "schedule": 120.0, "options": {"expires": 120}},
    "evidence": {"task": "evidence.refresh", "schedule": 60.0, "options": {"expires": 60}},
    "mature": {"task": "earnings.mature", "schedule": 5.0, "options": {"expires": 5}},
    "reconcile": {"task": "payments.reconcile", "schedule": 60.0, "options": {"expires": 60}},
    "low balances": {"task": "payments.send_notices", "schedule": 60.0, "options": {"expires": 60}},
    "erase": {"task": "personal_data.finish_erasures", "schedule": 60.0, "options": {"expires": 60}},
    "invitations": {"task": "organisations.forget_invitations", "schedule": 3600.0, "options": {"expires": 3600}},
}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "marketplace.web.signup.Adapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "optional"
ACCOUNT_EMAIL_CONFIRMATION_EXPIRE_DAYS = 3
ACCOUNT_EMAIL_CONFIRMATION_AUTHENTICATED_REDIRECT_URL = "account"
ACCOUNT_EMAIL_NOTIFICATIONS = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_FORMS = {"reset_password_from_key": "marketplace.web.signup.NewPasswordForm"}
ACCOUNT_RATE_LIMITS = {
    "confirm_email": "1/m/key,10/d/key",
    "export": "5/h/user",
    "login": "30/m/ip",
    "login_failed": "10/m/ip,5/300s/key",
    "manage_email": "5/m/user,20/d/user",
    "reset_password": "20/m/ip,5/m/key,20/d/key",
    "top_up_return": "30/m/user",
}
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_REAUTHENTICATION_TIMEOUT = 300
ACCOUNT_SESSION_REMEMBER = True
MFA_ADAPTER = "marketplace.web.signup.SecondFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True  # a reset by mail takes a squatter's second factor away
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "AgentStore"
MFA_TOTP_TOLERANCE = 1  # for a phone whose clock is up to 30 s out
PASSWORD_RESET_TIMEOUT = 60 * 60
_MAIL = mail.server()
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if _MAIL.host else 'filebased'}.EmailBackend"
EMAIL_HOST, EMAIL_PORT, EMAIL_HOST_USER, EMAIL_HOST_PASSWORD, EMAIL_USE_TLS, EMAIL_USE_SSL = _MAIL
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = os.environ.get("AGENTSTORE_MAIL_FROM") or f"agentstore@{_URL.hostname or 'localhost'}"
EMAIL_FILE_PATH = folders.home() / "mail"

_PACKAGE = Path(__file__).resolve().parents[1]
_FRONTEND = _PACKAGE / "frontend" if (_PACKAGE / "frontend").is_dir() else _PACKAGE.parent / "frontend"  # wheel or not
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_FRONTEND / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["marketplace.web.templatetags.store"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "marketplace.web.context.store",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATIC_ROOT = _FRONTEND / "dist"
SERVESTATIC_MAX_AGE = 0
STORAGES = {
    "default": storage.chosen(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["marketplace.api.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["marketplace.api.parsing.BoundedJson"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "marketplace.api.schema.Described",
    "URL_FORMAT_OVERRIDE": None,
    "EXCEPTION_HANDLER": "marketplace.api.errors.respond",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "AgentStore",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "DESCRIPTION": "Money is in micros, which are millionths of a US dollar. Tokens are made at /account/tokens.",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
}

LOGGING = logs.configuration()
