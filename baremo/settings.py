"""Every setting, read from the environment. docs/operator/settings.md lists the variables."""

from pathlib import Path
from urllib.parse import urlsplit

import environ

from evaluation.limits import MIB, Limits

from .secret import stored_secret_key

env = environ.Env()

TEMPLATES_DIR = Path(__file__).resolve().parent.parent / "templates"
DATA_DIR = Path(env.str("BAREMO_DATA_DIR", "baremo-data")).resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = env.bool("BAREMO_DEBUG", False)
SITE_URL = env.str("BAREMO_URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "127.0.0.1", "localhost"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]

if env.str("DATABASE_URL", ""):
    # Several machines may share this database, so none of them can make up the key.
    SECRET_KEY = env.str("BAREMO_SECRET_KEY")
    DATABASES = {"default": env.db("DATABASE_URL") | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}
else:
    SECRET_KEY = env.str("BAREMO_SECRET_KEY", "") or stored_secret_key(DATA_DIR)
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "baremo.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# With Redis as the cache, its outage would turn every log-in into an error.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

INSTALLED_APPS = [
    "accounts",
    "jobs",
    "challenges",
    "submissions",
    "leaderboard",
    "organizers",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_htmx",
    "drf_spectacular",
    "knox",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "submissions.middleware.refuse_large_uploads",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "baremo.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATES_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["challenges.templatetags.display"],
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

# Files. Nothing under MEDIA_ROOT has a URL: views decide who gets what.
MEDIA_ROOT = DATA_DIR / "files"
STATIC_URL = "/static/"
STATICFILES_DIRS = [TEMPLATES_DIR / "static"]
WHITENOISE_USE_FINDERS = True

# Security
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https:")

# Accounts
AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "mandatory"
ACCOUNT_ADAPTER = "baremo.account_adapter.AccountAdapter"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = {"password"}
ACCOUNT_EMAIL_NOTIFICATIONS = True
KNOX_TOKEN_MODEL = "knox.AuthToken"
FORM_RENDERER = "baremo.form_renderer.FormRenderer"

# Mail
DEFAULT_FROM_EMAIL = env.str("BAREMO_MAIL_FROM", f"baremo@{urlsplit(SITE_URL).hostname}")
EMAIL_TIMEOUT = 20
MAIL_DIR = None if env.str("EMAIL_URL", "") else DATA_DIR / "mail"
if MAIL_DIR:
    EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    EMAIL_FILE_PATH = MAIL_DIR
else:
    globals().update(env.email("EMAIL_URL"))

# API
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "knox.auth.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "submissions.api.errors.handle_exception",
}
REST_KNOX = {"TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "TITLE": "Baremo",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "RunStatus": "submissions.models.Run.Status",
        "CheckStatus": "submissions.models.Check.Status",
    },
}

# Jobs
REDIS_URL = env.str("REDIS_URL", "")
JOB_LEASE_SECONDS = env.int("BAREMO_JOB_LEASE_SECONDS", 20)
JOB_TIME_LIMIT_SECONDS = env.int("BAREMO_JOB_TIME_LIMIT_SECONDS", 900)

# Limits
LIMITS = Limits(
    upload_bytes=env.int("BAREMO_MAX_UPLOAD_MIB", Limits.upload_bytes // MIB) * MIB,
    file_bytes=env.int("BAREMO_MAX_FILE_MIB", Limits.file_bytes // MIB) * MIB,
    unpacked_bytes=env.int("BAREMO_MAX_UNPACKED_MIB", Limits.unpacked_bytes // MIB) * MIB,
    files=env.int("BAREMO_MAX_FILES", Limits.files),
    line_bytes=env.int("BAREMO_MAX_LINE_MIB", Limits.line_bytes // MIB) * MIB,
)
UPLOADS_PER_HOUR = env.int("BAREMO_UPLOADS_PER_HOUR", 120)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {name: {"level": env.str("BAREMO_LOG_LEVEL", "INFO")} for name in ("jobs", "submissions")},
}
