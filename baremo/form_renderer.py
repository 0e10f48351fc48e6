from typing import Any

from django.forms import BoundField
from django.forms.renderers import DjangoTemplates
from django.utils.safestring import SafeString


class PlainLabelField(BoundField):
    """A label stands above its field, so it needs no colon."""

    def label_tag(self, *args: Any, **kwargs: Any) -> SafeString:
        self.field.label_suffix = ""
        return super().label_tag(*args, **kwargs)


class FormRenderer(DjangoTemplates):
    bound_field_class = PlainLabelField
