from django import template
from django.forms import BaseForm

register = template.Library()


@register.filter
def in_sentence_case(form: BaseForm) -> BaseForm:
    """allauth writes “Remember Me”, where every other label of ours has one capital."""
    for field in form:
        field.label = field.label.capitalize()
    return form
