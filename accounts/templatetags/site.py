from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def site_url() -> str:
    """Give the site's public address, which behind a proxy isn't the request's host."""
    return str(settings.SITE_URL)
