from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest

from .models import User

Viewer = User | AnonymousUser


class UserRequest(HttpRequest):
    """The request of a view that requires a log-in."""

    user: User
