from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def site_url() -> str:
    """For a command to copy. Behind a proxy, the request's host isn't the public one."""
    return str(settings.SITE_URL)
