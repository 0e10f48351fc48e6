from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from jobs.models import UNFINISHED, Job


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        waiting = Job.objects.filter(state__in=UNFINISHED).count()
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    return JsonResponse({"database": True, "jobs_waiting": waiting})
