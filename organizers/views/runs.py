"""Every team's runs, and rulings on one."""

from uuid import UUID

from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from accounts.types import UserRequest
from challenges.models import Challenge
from challenges.responses import reporting
from submissions.models import Evaluation, Run
from submissions.rulings import set_disqualification, set_unofficial
from submissions.visibility import sight_of

from ..access import organizer_view
from ..exports import export_runs
from ..forms.runs import DisqualificationForm, RunFilter
from ..twins import twins_in
from .pages import manage_page, page_of, sent, shows_form


@organizer_view
@require_safe
def runs(request: UserRequest, challenge: Challenge) -> HttpResponse:
    form, twins = RunFilter(challenge, data=request.GET), twins_in(challenge)
    page = page_of(request, form.narrow(_runs_in(challenge), twins).order_by("-upload__received_at", "path"))
    sights = {phase.pk: sight_of(request.user, phase) for phase in challenge.phases.select_related("split")}
    published = Evaluation.objects.filter(
        run__in=list(page), is_latest=True, gold_version=F("run__phase__split__gold")
    )
    scores = dict(published.values_list("run", "scores"))
    rows = [
        (run, sights[run.phase_id].scores(scores.get(run.pk, {}), team_id=run.team_id), twins.get(run.pk))
        for run in page
    ]
    return manage_page(request, "runs", challenge, form=form, page=page, rows=rows)


@organizer_view
@require_POST
def archive(request: UserRequest, challenge: Challenge) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        export_runs(challenge=challenge, actor=request.user),
        content_type="application/zip",
        headers={"Content-Disposition": f'attachment; filename="{challenge.slug}-runs.zip"'},
    )


@organizer_view
@shows_form
def ruling(request: UserRequest, challenge: Challenge, run_id: UUID) -> HttpResponse:
    """Its one form disqualifies the run."""
    run, form = get_object_or_404(_runs_in(challenge), pk=run_id), DisqualificationForm(**sent(request))
    if form.is_valid():
        set_disqualification(run=run, reason=form.cleaned_data["reason"], actor=request.user)
        messages.success(request, f"Disqualified {run}.")
        return redirect("manage-run", challenge.slug, run_id)
    return manage_page(request, "run", challenge, run=run, form=form, twins=twins_in(challenge).get(run.pk))


@organizer_view
@require_POST
def reinstate(request: UserRequest, challenge: Challenge, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(_runs_in(challenge), pk=run_id)
    with reporting(request, f"Reinstated {run}."):
        set_disqualification(run=run, reason="", actor=request.user)
    return redirect("manage-run", challenge.slug, run_id)


@organizer_view
@require_POST
def mark(request: UserRequest, challenge: Challenge, run_id: UUID, unofficial: bool) -> HttpResponse:
    run = get_object_or_404(_runs_in(challenge), pk=run_id)
    with reporting(request, f"Marked {run} {'unofficial' if unofficial else 'official'}."):
        set_unofficial(run=run, unofficial=unofficial, actor=request.user)
    return redirect("manage-run", challenge.slug, run_id)


def _runs_in(challenge: Challenge) -> QuerySet[Run]:
    return Run.objects.filter(team__challenge=challenge).select_related("team", "phase", "subtrack", "upload")
