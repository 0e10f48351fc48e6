from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from evaluation.model.limits import MIB

from .uploads import too_large_message

View = Callable[[HttpRequest], HttpResponse]


def is_too_large(content_length: str) -> bool:
    # The form's other fields need some room beside the file.
    return content_length.isdecimal() and int(content_length) > settings.LIMITS.upload_bytes + MIB


def refuse_large_uploads(get_response: View) -> View:
    """Refuse by the declared length, before the body is read. Django's own limit doesn't cover files."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not is_too_large(request.headers.get("Content-Length", "")):
            return get_response(request)
        message = too_large_message()
        if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
            return render(request, "413.html", {"message": message}, status=413)
        return JsonResponse({"detail": message, "errors": [message]}, status=413)

    return middleware
