"""What the pages do until their worker has finished."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRefresh

from ..keeping import Kept, Order, result_of


def ask_for(request: HttpRequest, order: Order) -> Kept:
    return result_of(order, retry=request.method == "POST")


def page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """The page itself, or for its poll (see _waiting.html) whether to load it again."""
    if "HX-Request" not in request.headers:
        return render(request, f"leaderboard/analysis/{template}", context)
    kept = context.get("kept")
    is_busy = kept and kept.result is None and not kept.has_failed
    reply = HttpResponse(status=204) if is_busy else HttpResponseClientRefresh()
    # It has the page's address, and the Back button mustn't take it for the page.
    add_never_cache_headers(reply)
    return reply
