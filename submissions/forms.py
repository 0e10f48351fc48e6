from typing import Any, cast

from django import forms
from django.http import QueryDict

from challenges.models import Phase, Subtrack

from .models import Run

ARCHIVE = "*"


class UploadForm(forms.Form):
    subtrack = forms.ChoiceField(widget=forms.RadioSelect)
    name = forms.CharField(
        label="Run name",
        max_length=100,
        required=False,
        help_text="It is shown on the board. Leave it empty to use the file's name.",
    )
    file = forms.FileField(allow_empty_file=True)

    def __init__(self, phase: Phase, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.subtracks = {subtrack.slug: subtrack for subtrack in phase.challenge.subtracks.all()}
        cast(forms.ChoiceField, self.fields["subtrack"]).choices = [
            *((slug, subtrack.title) for slug, subtrack in self.subtracks.items()),
            (ARCHIVE, "Several runs in one archive"),
        ]

    def clean_subtrack(self) -> Subtrack | None:
        return self.subtracks.get(self.cleaned_data["subtrack"])


class DescriptionForm(forms.Form):
    description = forms.CharField(
        max_length=5000, required=False, widget=forms.Textarea({"rows": 4}), help_text="How the system works."
    )
    method_tags = forms.MultipleChoiceField(
        label="Methods", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, run: Run, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"description": run.description, "method_tags": run.method_tags})
        tags = dict.fromkeys([*run.phase.challenge.method_tags, *run.method_tags])
        cast(forms.MultipleChoiceField, self.fields["method_tags"]).choices = [(tag, tag) for tag in tags]
        if not tags:
            self.fields["method_tags"].widget = forms.MultipleHiddenInput()
