"""The teams, and what organizers do for one."""

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from accounts.types import UserRequest
from challenges.models import Challenge, Extension
from challenges.responses import after_upload, attachment, errors_on, reporting, upload_page
from submissions.forms import UploadForm
from submissions.models import Run
from submissions.quota import allowance_of
from submissions.submitting import submit_for_team

from ..access import organizer_view
from ..exports import export_registrations
from ..forms.people import ExtensionForm
from ..people import grant_extension, revoke_extension, set_approval, terms_of
from .pages import manage_page, page_of, sent, shows_form


@organizer_view
@require_safe
def teams(request: UserRequest, challenge: Challenge) -> HttpResponse:
    """Those that wait for approval come first."""
    order = ["is_approved"] if challenge.needs_approval else []
    rows = challenge.teams.annotate(size=Count("memberships")).order_by(
        *order, *challenge.teams.model._meta.ordering or ()
    )
    runs = Run.objects.standing().filter(team__challenge=challenge).values_list("team").annotate(Count("pk"))
    return manage_page(request, "teams", challenge, page=page_of(request, rows), runs=dict(runs))


@organizer_view
@require_POST
def registrations(request: UserRequest, challenge: Challenge) -> FileResponse:
    return attachment(
        export_registrations(challenge=challenge, actor=request.user), f"{challenge.slug}-registrations.csv"
    )


@organizer_view
@shows_form
def team(request: UserRequest, challenge: Challenge, pk: int) -> HttpResponse:
    """Its one form grants an extension."""
    found, phases = get_object_or_404(challenge.teams, pk=pk), list(challenge.phases.all())
    unpublished = [phase for phase in phases if not phase.published_at]
    initial = {"phase": unpublished[0]} if unpublished else {}
    form = ExtensionForm(challenge, instance=Extension(team=found), initial=initial, **sent(request))
    if form.is_valid():
        with errors_on(form):
            grant_extension(extension=form.instance, actor=request.user)
            messages.success(request, f"{found} now has {terms_of(form.instance)}.")
            return redirect("manage-team", challenge.slug, pk)
    return manage_page(
        request,
        "team",
        challenge,
        team=found,
        form=form,
        may_extend=bool(unpublished),
        allowances=[
            (phase, [allowance_of(found, phase, each) for each in phase.offered_subtracks])
            for phase in phases
        ],
        extensions=[(extension, terms_of(extension)) for extension in found.extensions.order_by("pk")],
    )


@organizer_view
@require_POST
def approval(request: UserRequest, challenge: Challenge, pk: int, approved: bool) -> HttpResponse:
    found = get_object_or_404(challenge.teams, pk=pk)
    with reporting(
        request, f"Approved {found}." if approved else f"{found} gets no more data and sends no more runs."
    ):
        set_approval(team=found, approved=approved, actor=request.user)
    return redirect("manage-teams", challenge.slug)


@organizer_view
@require_POST
def drop_extension(request: UserRequest, challenge: Challenge, pk: int) -> HttpResponse:
    extension = get_object_or_404(Extension, team__challenge=challenge, pk=pk)
    with reporting(request, "Took the extension back."):
        revoke_extension(extension=extension, actor=request.user)
    return redirect("manage-team", challenge.slug, extension.team_id)


@organizer_view
@shows_form
def upload_for_team(request: UserRequest, challenge: Challenge, pk: int, phase: str) -> HttpResponse:
    found, target = get_object_or_404(challenge.teams, pk=pk), get_object_or_404(challenge.phases, slug=phase)
    form = UploadForm(target, **sent(request))
    if form.is_valid():
        with errors_on(form):
            runs = submit_for_team(actor=request.user, team=found, phase=target, **form.cleaned_data)
            listed = f"{reverse('manage-runs', args=[challenge.slug])}?team={pk}"
            return after_upload(request, runs[0].get_absolute_url() if len(runs) == 1 else listed)
    context = {"challenge": challenge, "team": found, "phase": target, "limits": settings.LIMITS}
    return upload_page(request, "organizers/team_upload.html", form, context)
