import os

import django
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "baremo.settings")
django.setup()

from .request_handler import PooledHandler  # noqa: E402

application = PooledHandler()
# This imports every view, which the first visitor would otherwise wait for.
reverse("home")
