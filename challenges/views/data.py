"""The data page, and its files."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.types import UserRequest

from ..downloads import ensure_may_download, shelves_of, take_download
from ..errors import NotAllowed
from ..roles import find_challenge


@require_safe
def data(request: HttpRequest, challenge: str) -> HttpResponse:
    found = find_challenge(request.user, challenge)
    try:
        ensure_may_download(request.user, found)
    except PermissionDenied as error:
        return render(request, "challenges/data.html", {"challenge": found, "obstacle": str(error)})
    shelves = [shelf for shelf in shelves_of(request.user, found) if shelf.phase or shelf.downloads]
    return render(request, "challenges/data.html", {"challenge": found, "shelves": shelves})


@login_required
@require_safe
@never_cache
def download(request: UserRequest, challenge: str, key: str) -> HttpResponseBase:
    try:
        found = take_download(request.user, find_challenge(request.user, challenge), key)
    except NotAllowed as error:
        messages.error(request, str(error))
        return redirect("data", challenge)
    return FileResponse(
        found.open(), as_attachment=True, filename=found.filename, content_type="application/octet-stream"
    )
