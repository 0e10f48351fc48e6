"""Middleware that carries out a form once, though a double click or a reload sends it twice."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, sleep
from typing import cast
from urllib.parse import urlsplit

from django.contrib import messages
from django.core.cache import cache
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils.crypto import salted_hmac

from challenges import edit_form
from challenges.responses import after_upload

from .middleware import View

LONGEST_ACTION = 600
"""Seconds. A process that was killed in mid-action blocks that one form no longer than this."""
LONGEST_WAIT = 10
REMEMBERED = 24 * 3600


class _StillLocked(Exception):
    pass


class _FileHasher(FileUploadHandler):
    """Hashes files as they arrive, so that an upload near a deadline isn't held up by a second reading."""

    def __init__(self) -> None:
        super().__init__()
        self.digest = hashlib.sha256()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> bytes:
        self.digest.update(raw_data)
        return raw_data

    def file_complete(self, file_size: int) -> None:
        self.digest.update(str(file_size).encode())


def carry_out_once(get_response: View) -> View:
    """Send a repeat where the first one led. A refused form, or a download, may be sent again."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or not request.user.is_authenticated:
            return get_response(request)
        cast(list, request.upload_handlers).insert(0, files := _FileHasher())
        if "csrfmiddlewaretoken" not in request.POST:
            return get_response(request)
        # Django masks the CSRF token anew for each page, so a fresh page can repeat an action.
        key = _key(request.user.pk, request.path, sorted(request.POST.lists()), files.digest.hexdigest())
        try:
            # Edits of one thing take turns, so that none is saved between another's check and its save.
            with _lock(_key(request.path) if edit_form.INPUT_NAME in request.POST else key):
                if location := cache.get(key):
                    messages.info(request, "This form was sent twice, and the second time changed nothing.")
                    return after_upload(request, location)
                response = get_response(request)
                if location := _led_to(request, response):
                    cache.set(key, location, REMEMBERED)
                return response
        except _StillLocked:
            messages.warning(
                request, "This form was sent twice. The first is still being carried out, the second wasn't."
            )
            return after_upload(request, reverse("home"))

    return middleware


def _key(*parts: object) -> str:
    """Hash with the secret key, since a form may hold a password."""
    return "form:" + salted_hmac(__name__, json.dumps(parts), algorithm="sha256").hexdigest()


@contextmanager
def _lock(key: str) -> Iterator[None]:
    """Wait for the lock: after a double click the browser shows the second reply, which needs the outcome."""
    patience = monotonic() + LONGEST_WAIT
    while not cache.add(f"{key}:lock", True, LONGEST_ACTION):
        if monotonic() > patience:
            raise _StillLocked
        sleep(0.1)
    try:
        yield
    finally:
        cache.delete(f"{key}:lock")


def _led_to(request: HttpRequest, response: HttpResponse) -> str | None:
    """Give the page that follows a form which was carried out."""
    is_json = isinstance(response, JsonResponse)
    location = json.loads(response.content).get("location") if is_json else response.get("Location")
    if not location or urlsplit(location).path == reverse("account_reauthenticate"):
        return None
    storage = messages.get_messages(request)
    was_refused = any(message.level == messages.ERROR for message in storage)
    storage.used = False  # type: ignore[union-attr]
    return None if was_refused else str(location)
