from collections.abc import Callable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from challenges.models import Split, Subtrack

from ..importing import Address, places_of
from ..models import CorpusFile, CorpusImport
from ..places import Place, guess_gold, guess_texts


class FileForm(forms.Form):
    file = forms.FileField()


class ImportForm(forms.Form):
    """Offers every place of the challenge's corpus files, and proposes those that fit."""

    def __init__(self, split: Split, **options: Any) -> None:
        super().__init__(**options)
        self.corpus_files = list(split.challenge.corpus_files.all())
        self.subtracks = {f"gold-{subtrack.slug}": subtrack for subtrack in split.challenge.subtracks.all()}
        self.has_texts = bool(split.texts)
        if not split.first_run_at and (choices := self._choices(lambda place: place.has_texts)):
            replacing = " Choose none to keep the present texts; new ones need their gold again."
            self.fields["texts"] = forms.MultipleChoiceField(
                choices=[(key, f"{file}: {place}") for file, places in choices for key, place in places],
                required=False,
                widget=forms.CheckboxSelectMultiple,
                help_text="Scored and background texts together. Those that the gold covers are scored."
                + (replacing if split.texts else ""),
            )
        for name, subtrack in self.subtracks.items():
            kept = split.gold and split.gold.parts.filter(subtrack=subtrack).exists()
            self.fields[name] = forms.ChoiceField(
                label=f"Gold of {subtrack}",
                required=False,
                choices=[
                    ("", "Keep the present gold" if kept else "None yet"),
                    *self._choices(lambda place: place.has_gold),
                ],
            )
        for file in reversed(self._fresh_files(split)):
            self._propose(split, file)

    def clean(self) -> None:
        if not self.errors and not self.texts and not self.gold:
            raise ValidationError("Choose texts, a gold or both.")
        if not self.errors and not self.texts and not self.has_texts:
            raise ValidationError("Choose the texts too: the gold's offsets are checked on them.")

    @property
    def lacks_texts(self) -> bool:
        """Tables of annotations often come without the texts."""
        return not self.has_texts and "texts" not in self.fields

    @property
    def texts(self) -> list[Address]:
        return [_address(key) for key in self.cleaned_data.get("texts", [])]

    @property
    def gold(self) -> dict[Subtrack, Address]:
        return {
            each: _address(key) for name, each in self.subtracks.items() if (key := self.cleaned_data[name])
        }

    def _choices(self, wanted: Callable[[Place], bool]) -> list[tuple[str, list[tuple[str, str]]]]:
        """Grouped by file, the newest first. A file that was sent again under its name says which it is."""
        groups, seen = [], set()
        for file in self.corpus_files:
            title = f"{file} (earlier upload {file.pk})" if file.filename in seen else str(file)
            seen.add(file.filename)
            if places := [(key, str(place)) for place, key in _keys(file).items() if wanted(place)]:
                groups.append((title, places))
        return groups

    def _fresh_files(self, split: Split) -> list[CorpusFile]:
        """The newest upload, and those that came with it: texts and each gold may be a file of their own."""
        done = CorpusImport.objects.filter(split__challenge=split.challenge, status=CorpusImport.Status.DONE)
        last = done.first()
        fresh = [file for file in self.corpus_files if not last or file.created_at > last.created_at]
        return fresh or self.corpus_files[:1]

    def _propose(self, split: Split, file: CorpusFile) -> None:
        keys = _keys(file)
        places = list(keys)
        if not split.texts and (texts := guess_texts(places, split)):
            self.initial["texts"] = [keys[place] for place in texts]
        offered = {subtrack for phase in split.phases.all() for subtrack in phase.offered_subtracks}
        for name, subtrack in self.subtracks.items():
            if (not offered or subtrack in offered) and (place := guess_gold(places, split, subtrack)):
                self.initial[name] = keys[place]


class NoteForm(forms.Form):
    note = forms.CharField(
        label="Public note",
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Markdown. Everybody can read it, so quote no gold that is still secret.",
    )


def _keys(file: CorpusFile) -> dict[Place, str]:
    return {place: f"{file.pk}:{number}" for number, place in enumerate(places_of(file))}


def _address(key: str) -> Address:
    file_id, number = map(int, key.split(":"))
    return file_id, number
