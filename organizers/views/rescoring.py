from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.types import UserRequest
from challenges.models import Challenge
from submissions.rescoring import rescore

from ..access import organizer_view


@organizer_view
@require_POST
def start_rescoring(request: UserRequest, challenge: Challenge, phase: str) -> HttpResponse:
    found = get_object_or_404(challenge.phases, slug=phase)
    return redirect(rescore(challenge=challenge, phase=found, actor=request.user))


@organizer_view
@require_safe
def rescoring(request: UserRequest, challenge: Challenge, rescoring_id: UUID) -> HttpResponse:
    found = get_object_or_404(challenge.rescorings, pk=rescoring_id)
    return render(request, "organizers/rescoring.html", {"challenge": challenge, "rescoring": found})
