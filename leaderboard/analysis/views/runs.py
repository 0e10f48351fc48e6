"""A run's error analysis and document viewer, in the scoring library's own markup."""

from typing import Any
from uuid import UUID

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods, require_safe
from django.views.static import serve

from challenges.roles import ensure_may_get_texts
from challenges.stored import texts_of
from evaluation.analysis.drawing import Filter
from evaluation.analysis.markup import STATIC, summary_html, viewer_html
from evaluation.analysis.outcomes import Verdict
from evaluation.settings import Kind
from submissions.visibility import SeenRun, find_run

from ..access import ensure_may_see_errors, may_get_texts
from ..runs import document_with_errors, listings_in, order_run_analysis, summary_in
from ..sources import code_names_of, published_gold, training_golds
from .waiting import ask_for, page


@require_http_methods(["GET", "HEAD", "POST"])
def run_analysis(request: HttpRequest, run_id: UUID) -> HttpResponse:
    seen = find_run(request.user, run_id)
    ensure_may_see_errors(seen)
    context, result = _analysis(request, seen)
    context["has_texts"] = has_texts = may_get_texts(request.user, seen.run.phase)
    if result:
        viewer_url = reverse("run-viewer", args=[run_id]) if has_texts else None
        context["html"] = summary_html(summary_in(result), viewer_url=viewer_url, quotes=has_texts)
    return page(request, "run.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def run_viewer(request: HttpRequest, run_id: UUID) -> HttpResponse:
    seen = find_run(request.user, run_id)
    ensure_may_see_errors(seen)
    ensure_may_get_texts(request.user, seen.run.phase)
    context, result = _analysis(request, seen)
    context |= {"has_texts": True, "is_viewer": True}
    if result:
        listings, gold = listings_in(result), context["gold"]
        ticked = [verdict for verdict in Verdict if verdict in request.GET.getlist("show")]
        shown = Filter(frozenset(ticked or Verdict), request.GET.get("q", ""))
        document, go = request.GET.get("document"), request.GET.get("go")
        if document is not None and document not in listings:
            raise Http404("The gold has no such document.")
        if document is None or go:
            document = document_with_errors(listings, shown, after=document, backwards=go == "previous")
        if go:
            # So that the address names the document, and can be passed on.
            query = urlencode({"document": document, "show": ticked, "q": shown.query}, doseq=True)
            return redirect(f"{request.path}?{query}")
        texts, kind = texts_of(seen.run.phase.split), Kind(gold.scoring["kind"])
        context["html"] = viewer_html(listings, texts, kind, code_names_of(gold), only=document, shown=shown)
    return page(request, "run.html", context)


@require_safe
@cache_control(no_cache=True)
def asset(request: HttpRequest, name: str) -> FileResponse:
    """The library's style and script, which lie in its wheel and not among the server's static files."""
    return serve(request, name, str(STATIC))


def _analysis(request: HttpRequest, seen: SeenRun) -> tuple[dict[str, Any], bytes | None]:
    run = seen.run
    context: dict[str, Any] = {"challenge": run.phase.challenge, "run": run}
    gold = published_gold(run.phase, run.subtrack)
    if seen.scores is None or gold is None:
        return context, None
    # Whether a mention was seen in training tells of that split's gold.
    training = training_golds(run.phase, run.subtrack, released_only=not seen.sight.is_organizer)
    kept = ask_for(request, order_run_analysis(run, gold, training))
    splits = [each.version.split for each in training]
    return context | {"gold": gold, "kept": kept, "training": splits}, kept.result
