"""A clear reply in place of a bare 500, when the disk is full or the database or storage is away."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.signals import got_request_exception
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from challenges.responses import is_sent_by_script
from evaluation.model.limits import MIB
from jobs.execution.outages import Outage, outage_behind
from submissions.intake.middleware import View

RETRY_SECONDS = 30
# The fault may have come just after the commit, so only the list can tell.
NO_COST = "If you were sending a run and it isn’t on your team’s list, it cost you nothing: send it again."


@dataclass(frozen=True)
class Notice:
    status: int
    title: str
    advice: str


NOTICES = {
    Outage.DISK_FULL: Notice(507, "The server’s disk is full", "Tell the organizers, and try again later."),
    Outage.DATABASE: Notice(503, "The server can’t use its database just now", "Try again in a minute."),
    Outage.SERVICE: Notice(503, "The server can’t reach its files just now", "Try again in a minute."),
}


def explain_outages(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if outage := getattr(request, "outage", None):
            _discard_body(request)
            return _reply(request, NOTICES[outage])
        return response

    return middleware


@receiver(got_request_exception)
def note_outage(request: Any, **_: Any) -> None:
    """Note an outage in any middleware, since `process_exception` sees only a view's errors."""
    error = sys.exception()
    if request and error and not getattr(request, "outage", None):
        request.outage = outage_behind(error)


def _discard_body(request: HttpRequest) -> None:
    for handler in request.upload_handlers:
        # Django leaves a half-written temporary file to the garbage collector.
        with suppress(OSError):
            handler.upload_interrupted()
    # A client that is still sending would see a broken connection, and never the reply.
    with suppress(OSError):
        for _ in range(settings.LIMITS.upload_bytes // MIB + 1):
            if not request.read(MIB):
                break


def _reply(request: HttpRequest, notice: Notice) -> HttpResponse:
    message, headers = f"{notice.title}. {notice.advice} {NO_COST}", {"Retry-After": str(RETRY_SECONDS)}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=notice.status, headers=headers)
    if is_sent_by_script(request):
        return JsonResponse({"errors": [message]}, status=notice.status, headers=headers)
    # Without the request, the page asks the database for nothing.
    page = render_to_string(
        "unavailable.html", {"notice": notice, "no_cost": request.method == "POST" and NO_COST}
    )
    return HttpResponse(page, status=notice.status, headers=headers)
