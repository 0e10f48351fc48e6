"""For a WSGI server of the operator's own, where a slow client holds a thread. Baremo's runs `asgi`."""

import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "baremo.settings")
application = get_wsgi_application()
# This imports every view, which the first visitor would otherwise wait for.
reverse("home")
