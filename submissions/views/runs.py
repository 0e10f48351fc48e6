"""A run's page, and a team's list of runs."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.types import UserRequest
from challenges.responses import download, reporting
from challenges.roles import find_challenge, team_of

from ..forms import DescriptionForm
from ..submitting import describe_run, may_withdraw, withdraw_run, withdrawal_returns_slot
from ..visibility import SeenRun, find_run, see_runs_of

RUNS_A_PAGE = 50


@require_safe
def run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    seen = find_run(request.user, run_id)
    return _run_page(request, seen, DescriptionForm(seen.run))


@login_required
@require_safe
def team_runs(request: UserRequest, challenge: str) -> HttpResponse:
    found = find_challenge(request.user, challenge)
    team = team_of(request.user, found)
    page = Paginator(see_runs_of(team, request.user) if team else [], RUNS_A_PAGE).get_page(
        request.GET.get("page")
    )
    context = {"challenge": found, "team": team, "page": page, "busy": any(seen.run.is_busy for seen in page)}
    return render(request, "submissions/team_runs.html", context)


@require_safe
def run_file(request: HttpRequest, run_id: UUID) -> FileResponse:
    seen = find_run(request.user, run_id)
    if not seen.may_download:
        raise PermissionDenied("Only a run's team and the organizers may download it.")
    return download(seen.run.upload.file, seen.run.upload.filename)


@login_required
@require_POST
def withdraw(request: UserRequest, run_id: UUID) -> HttpResponse:
    found = find_run(request.user, run_id).run
    with reporting(request, f"Withdrew {found}."):
        withdraw_run(run=found, actor=request.user)
    return redirect(found)


@login_required
@require_POST
def describe(request: UserRequest, run_id: UUID) -> HttpResponse:
    seen = find_run(request.user, run_id)
    form = DescriptionForm(seen.run, request.POST)
    if not form.is_valid():
        return _run_page(request, seen, form)
    describe_run(run=seen.run, actor=request.user, **form.cleaned_data)
    messages.success(request, "Saved the description.")
    return redirect(seen.run)


def _run_page(request: HttpRequest, seen: SeenRun, form: DescriptionForm) -> HttpResponse:
    run = seen.run
    context = {"challenge": run.phase.challenge, "run": run, "seen": seen, "form": form}
    if seen.is_member and may_withdraw(run):
        context |= {"may_withdraw": True, "returns_slot": withdrawal_returns_slot(run)}
    return render(request, "submissions/run.html", context)
