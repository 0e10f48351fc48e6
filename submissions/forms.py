from typing import Any, cast

from django import forms
from django.http import QueryDict

from challenges.models import Challenge, Phase, Subtrack

from .models import Run
from .training import NO_CORPUS, training_corpora

ARCHIVE = "*"


class TrainedOnField(forms.MultipleChoiceField):
    def __init__(self, challenge: Challenge) -> None:
        self.challenge = challenge
        super().__init__(
            choices=[*((name, name) for name in challenge.corpus_names), (NO_CORPUS, "None of these")],
            widget=forms.CheckboxSelectMultiple,
            help_text="Tick each corpus of which any part went into the system: its results are in-corpus.",
            error_messages={
                "required": "Tick the corpora that the system was trained on, or “None of these”."
            },
        )

    def clean(self, value: Any) -> list[str]:
        try:
            return training_corpora(self.challenge, super().clean(value))
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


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
        self.subtracks = {subtrack.slug: subtrack for subtrack in phase.offered_subtracks}
        cast(forms.ChoiceField, self.fields["subtrack"]).choices = [
            *((slug, subtrack.title) for slug, subtrack in self.subtracks.items()),
            (ARCHIVE, "Several runs in one archive"),
        ]
        if phase.challenge.corpus_names:
            self.fields["trained_on"] = TrainedOnField(phase.challenge)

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
        if run.phase.challenge.corpus_names:
            self.fields["trained_on"] = TrainedOnField(run.phase.challenge)
            self.initial["trained_on"] = [NO_CORPUS] if run.trained_on == [] else run.trained_on
        if not tags:
            self.fields["method_tags"].widget = forms.MultipleHiddenInput()
