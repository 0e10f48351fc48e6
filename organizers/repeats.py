"""A form that is sent twice, by a double click or a reload, is carried out once."""

import hashlib
import json
from collections.abc import Callable
from functools import wraps
from time import monotonic, sleep
from typing import Any

from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest, JsonResponse
from django.http.response import HttpResponseBase
from django.urls import reverse

from challenges.responses import after_upload

View = Callable[..., HttpResponseBase]

UNDER_WAY = ""
LONGEST_ACTION = 600
"""Seconds. A process that was killed in mid-action blocks that one form no longer than this."""
LONGEST_WAIT = 10
REMEMBERED = 24 * 3600


def once(view: View) -> View:
    """Send a repeat where the first one led. A form with errors, or a download, may be sent again."""

    @wraps(view)
    def guarded(request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponseBase:
        if request.method != "POST" or "csrfmiddlewaretoken" not in request.POST:
            return view(request, *arguments, **named)
        key, patience = _key(request), monotonic() + LONGEST_WAIT
        # After a double click the browser shows the second reply, so that one waits for the first's outcome.
        while not cache.add(key, UNDER_WAY, LONGEST_ACTION):
            if location := cache.get(key):
                messages.info(request, "This form was sent twice, and the second time changed nothing.")
                return after_upload(request, location)
            if monotonic() > patience:
                messages.info(request, "This form was sent twice, and the first is still being carried out.")
                return after_upload(request, reverse("home"))
            sleep(0.1)
        location = None
        try:
            response = view(request, *arguments, **named)
            location = _leads_to(response)
        finally:
            if location:
                cache.set(key, location, REMEMBERED)
            else:
                cache.delete(key)
        return response

    return guarded


def _key(request: HttpRequest) -> str:
    """Django masks the CSRF token anew for each page, so a fresh page can repeat an action."""
    digest = hashlib.sha256(
        json.dumps([request.user.pk, request.path, sorted(request.POST.lists())]).encode()
    )
    for _, files in request.FILES.lists():
        for file in files:
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return f"form:{digest.hexdigest()}"


def _leads_to(response: HttpResponseBase) -> str | None:
    if isinstance(response, JsonResponse):
        return str(json.loads(response.content).get("location", ""))
    return response.get("Location")
