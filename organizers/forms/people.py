from typing import Any, cast

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from challenges.models import Extension

from .base import PartForm


class SetupForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=100, required=False)
    email = forms.EmailField(
        label="E-mail address", max_length=254, widget=forms.EmailInput({"autocomplete": "email"})
    )
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 8 characters, and not a common one.",
    )
    again = forms.CharField(
        label="Password again", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if "password" in values and values["password"] != values.pop("again", values["password"]):
            raise ValidationError({"again": "The two passwords differ."})
        return values


class AccountForm(forms.Form):
    email = forms.EmailField(label="E-mail address", help_text="They need an account here first.")


class ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=2000, widget=forms.Textarea({"rows": 3}), help_text="It is logged, and mailed to the team."
    )


class OptionalReasonForm(ReasonForm):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fields["reason"].required, self.fields["reason"].label = False, "Reason (optional)"


class ExtensionForm(PartForm):
    class Meta(PartForm.Meta):
        model = Extension
        exclude = ("team",)
        labels = {"closes_at": "Later deadline", "extra_runs": "More runs"}
        help_texts = {"reason": "For the audit log. The team doesn't see it.", "subtrack": ""}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["extra_runs"].required = False
        cast(forms.ModelChoiceField, self.fields["subtrack"]).empty_label = "Every subtrack"

    def clean_extra_runs(self) -> int:
        return self.cleaned_data["extra_runs"] or 0
