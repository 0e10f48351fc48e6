from collections.abc import Callable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from challenges.models import Split, Subtrack

from ..corpus.importing import Address, locations_of
from ..corpus.locations import CorpusLocation
from ..corpus.proposals import Proposal
from ..models import CorpusFile

PRESENT = "present"
_TEXTS = "texts", "Scored and background texts together. Those that the gold covers are scored."
_LIST = (
    "documents",
    "A file with a name at the start of each row. With none, they are those that the gold names.",
)


class FileForm(forms.Form):
    file = forms.FileField()


class ImportForm(forms.Form):
    """Offers every location of the challenge's corpus files, and proposes those that plainly fit."""

    def __init__(self, split: Split, **options: Any) -> None:
        super().__init__(**options)
        self.corpus_files = list(split.challenge.corpus_files.all())
        self.subtracks = {f"gold-{subtrack.slug}": subtrack for subtrack in split.challenge.subtracks.all()}
        self.has_texts = bool(split.texts) or split.is_list
        proposal = Proposal(split)
        choices = self._choices(lambda location: location.files == 1 if split.is_list else location.has_texts)
        if not split.first_run_at and choices:
            noun, advice = _LIST if split.is_list else _TEXTS
            present = [(PRESENT, f"The present {noun} ({split.documents:,})")] if split.texts else []
            replacing = f" Tick more to add them, or untick the present {noun} to replace those."
            self.fields["texts"] = forms.MultipleChoiceField(
                label=noun.capitalize(),
                choices=present
                + [
                    (key, f"{file}: {location}") for file, locations in choices for key, location in locations
                ],
                initial=[key for key, _ in present] + list(map(_key, proposal.texts())),
                required=False,
                widget=forms.CheckboxSelectMultiple,
                help_text=advice + (replacing if split.texts else ""),
            )
        for name, subtrack in self.subtracks.items():
            kept = split.gold and split.gold.parts.filter(subtrack=subtrack).exists()
            self.fields[name] = forms.ChoiceField(
                label=f"Gold of {subtrack}",
                initial=(address := proposal.gold(subtrack)) and _key(address),
                required=False,
                choices=[
                    ("", "Keep the present gold" if kept else "None yet"),
                    *self._choices(lambda location: location.has_gold),
                ],
            )
            if subtrack.kind_spec.has_relations:
                self.fields[f"mentions-{subtrack.slug}"] = forms.ChoiceField(
                    label=f"Mentions of {subtrack}",
                    initial=(address := proposal.mentions(subtrack)) and _key(address),
                    required=False,
                    choices=[
                        (
                            "",
                            "Those in the gold's files, or else the present ones"
                            if kept
                            else "Those in the gold's files",
                        ),
                        *self._choices(lambda location: location.has_gold),
                    ],
                    help_text="For a gold that is a table of relations: the entities that it names by id.",
                )
        if not split.is_list and split.challenge.has_offsets:
            self.fields["trusts_offsets"] = forms.BooleanField(
                label="Trust the gold's offsets",
                required=False,
                help_text="Accept a mention whose text isn't what stands at its offsets. "
                "The audit log says so.",
            )
        if split.gold and "texts" in self.fields:
            self.fields["may_drop_gold"] = forms.BooleanField(
                label="Drop a present gold that doesn't fit the new texts",
                required=False,
                help_text="This can't be undone. Without it, such an import is refused.",
            )

    def clean(self) -> None:
        if not self.errors and not self.texts and not self.gold:
            raise ValidationError(
                f"Choose {'new texts, a gold or both' if 'texts' in self.fields else 'a gold'}."
            )
        if not self.errors and not self.texts and not self.has_texts:
            raise ValidationError("Choose the texts too: the gold's offsets are checked on them.")
        if not self.errors and (alone := self.mentions.keys() - self.gold.keys()):
            raise ValidationError(
                f"Choose the gold of {alone.pop()} too: its relations are read with the mentions."
            )

    @property
    def lacks_texts(self) -> bool:
        """Tables of annotations often come without the texts."""
        return not self.has_texts and "texts" not in self.fields

    @property
    def texts(self) -> list[Address]:
        return [_address(key) for key in self.cleaned_data.get("texts", []) if key != PRESENT]

    @property
    def adds_texts(self) -> bool:
        return PRESENT in self.cleaned_data.get("texts", [])

    @property
    def gold(self) -> dict[Subtrack, Address]:
        return {
            each: _address(key) for name, each in self.subtracks.items() if (key := self.cleaned_data[name])
        }

    @property
    def mentions(self) -> dict[Subtrack, Address]:
        keys = {each: self.cleaned_data.get(f"mentions-{each.slug}") for each in self.subtracks.values()}
        return {each: _address(key) for each, key in keys.items() if key}

    def _choices(self, wanted: Callable[[CorpusLocation], bool]) -> list[tuple[str, list[tuple[str, str]]]]:
        """Group locations by file, the newest first. A file that was sent again says which it is."""
        groups, seen = [], set()
        for file in self.corpus_files:
            title = f"{file} (earlier upload {file.pk})" if file.filename in seen else str(file)
            seen.add(file.filename)
            if locations := [
                (key, str(location)) for location, key in _keys(file).items() if wanted(location)
            ]:
                groups.append((title, locations))
        return groups


class NoteForm(forms.Form):
    note = forms.CharField(
        label="Public note",
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Markdown. Everybody can read it, so quote no gold that is still secret.",
    )


def _keys(file: CorpusFile) -> dict[CorpusLocation, str]:
    return {location: _key((file.pk, number)) for number, location in enumerate(locations_of(file))}


def _key(address: Address) -> str:
    return ":".join(map(str, address))


def _address(key: str) -> Address:
    file_id, number = map(int, key.split(":"))
    return file_id, number
