"""The worker's entry point: `celery -A baremo.celery worker`."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "baremo.settings")
# The pool has a process for each core. Threads on top would gain nothing, and count against a job's memory.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
django.setup()

from jobs.celery.worker import app  # noqa: E402

__all__ = ["app"]
