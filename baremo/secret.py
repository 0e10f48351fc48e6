"""The secret key: the operator's, or on the embedded default one that is made at the first start."""

import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

SHORTEST = 32
ADVICE = "Make one with `openssl rand -hex 32`, and give the same to every web process and worker."


def ensure_given(key: str) -> str:
    if not key:
        raise ImproperlyConfigured(f"With DATABASE_URL, BAREMO_SECRET_KEY must be set too. {ADVICE}")
    return key


def ensure_strong(key: str) -> None:
    """Whoever guesses the key can work out the set-up link, and forge links that confirm an address."""
    if "change-me" in key:
        raise ImproperlyConfigured(f"BAREMO_SECRET_KEY is still the example's placeholder. {ADVICE}")
    if len(key) < SHORTEST:
        raise ImproperlyConfigured(f"BAREMO_SECRET_KEY has fewer than {SHORTEST} characters. {ADVICE}")


def stored_secret_key(data_dir: Path) -> str:
    path = data_dir / "secret-key"
    if not path.exists():
        write_private(path, secrets.token_urlsafe(48))
    return path.read_text(encoding="utf-8")


def write_private(path: Path, text: str) -> None:
    """Write a file that only its owner can read, whole or not at all."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
