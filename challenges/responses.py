"""What the pages' views share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.files.storage import default_storage
from django.db.models.fields.files import FieldFile
from django.forms import BaseForm
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from evaluation.findings import Refused

from .errors import NotAllowed


@contextmanager
def reporting(request: HttpRequest, success: str) -> Iterator[None]:
    """Tell the person, on the next page, that their action worked or which rule stopped it."""
    try:
        yield
    except NotAllowed as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success)


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show a broken rule or a refused file on the form, which keeps what was typed."""
    try:
        yield
    except NotAllowed as error:
        form.add_error(None, str(error))
    except Refused as refusal:
        for finding in refusal.errors:
            form.add_error(None, str(finding))


def after_upload(request: HttpRequest, location: str) -> HttpResponse:
    """Go on from a `data-upload` form, whether the script or the browser itself sent it."""
    return JsonResponse({"location": location}) if _by_script(request) else redirect(location)


def upload_page(request: HttpRequest, template: str, form: BaseForm, context: dict[str, Any]) -> HttpResponse:
    """Show a `data-upload` form, with its errors if it was sent."""
    if form.errors and _by_script(request):
        return JsonResponse({"errors": _error_lines(form)}, status=400)
    return render(request, template, context | {"form": form}, status=400 if form.errors else 200)


def download(file: FieldFile, filename: str) -> FileResponse:
    stored = default_storage.open(str(file))
    return FileResponse(
        stored, as_attachment=True, filename=filename, content_type="application/octet-stream"
    )


def _by_script(request: HttpRequest) -> bool:
    return request.headers.get("X-Requested-With") == "XMLHttpRequest"


def _error_lines(form: BaseForm) -> Sequence[str]:
    return [
        f"{form[name].label}: {error}" if name in form.fields else str(error)
        for name, errors in form.errors.items()
        for error in errors
    ]
