from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Under the API's prefix, even an address that matches no route gets the API's kind of error."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route. /api/schema/ lists them."}, status=404)
    return page_not_found(request, exception)
