"""Middleware that leads on from a form which met a log-out, where Django would end on a bare 405."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from challenges.responses import is_sent_by_script

from .middleware import View


def explain_log_outs(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code == 405 and request.method == "GET" and not response.content:
            page = render(request, "405.html", status=405)
            page["Allow"] = response["Allow"]
            return page
        if not response.get("Location", "").startswith(reverse("account_login") + "?next="):
            return response
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return _ask_to_log_in(request) if request.method == "POST" else response

    return middleware


def _ask_to_log_in(request: HttpRequest) -> HttpResponse:
    """Lead back to the form's page afterwards, since its action may take no GET."""
    logged_out = "You are logged out, so nothing was saved."
    if is_sent_by_script(request):
        message = f"{logged_out} Reload this page to log in, then send it again."
        return JsonResponse({"errors": [message]}, status=403)
    messages.warning(request, f"{logged_out} Log in, then send the form again.")
    page = urlsplit(request.headers.get("Referer", ""))._replace(scheme="", netloc="").geturl()
    return redirect_to_login(page or reverse("home"))
