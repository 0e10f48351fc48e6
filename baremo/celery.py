"""The worker's entry point: `celery -A baremo.celery worker`."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "baremo.settings")
django.setup()

from jobs.worker import app  # noqa: E402

__all__ = ["app"]
