from django import template
from django.forms import BaseForm

register = template.Library()


@register.filter
def in_sentence_case(form: BaseForm) -> BaseForm:
    """Turn allauth's “Remember Me” into “Remember me”, like every other label of ours."""
    for field in form:
        field.label = field.label.capitalize()
    return form
