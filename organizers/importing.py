"""Taking in texts and gold from the browser. A worker reads everything first, then stores all or nothing."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from secrets import token_hex

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from accounts.models import User
from challenges.corpus import NewGold, NewTexts, read_split_gold, read_split_texts, store_gold, store_texts
from challenges.errors import NotAllowed
from challenges.models import Challenge, Split, Subtrack
from challenges.models.fields import shown_filename
from challenges.roles import act_as_organizer, ensure_organizer
from challenges.stored import annotations_of, original_names_of, pack_texts, texts_of
from evaluation.annotations import Annotations
from evaluation.findings import Finding, Refused
from evaluation.reading import Source, open_source
from evaluation.reading.names import document_name, is_text
from jobs.claims import Claim
from jobs.handlers import queue_job
from jobs.models import Queue
from submissions.baseline import queue_baseline
from submissions.rescoring import preview_gold

from .giveaway import how_names_give_away
from .models import CorpusFile, CorpusImport
from .places import Place, find_places

Address = tuple[int, int]
"""A corpus file's id, and the number of one of its places."""


def add_corpus_file(*, challenge: Challenge, file: File, actor: User) -> CorpusFile:
    ensure_organizer(actor, challenge)
    filename = shown_filename(file, "corpus")
    with open_source(file, name=filename, limits=settings.LIMITS) as source:
        stored = CorpusFile(challenge=challenge, filename=filename, places=list(find_places(source)))
    stored.file.save("corpus", file, save=False)
    with transaction.atomic():
        act_as_organizer(actor, challenge, f"Uploaded the corpus file {filename}")
        stored.save()
    return stored


def places_of(file: CorpusFile) -> list[Place]:
    return [Place(*place) for place in file.places]


@transaction.atomic
def request_import(
    *, split: Split, texts: Sequence[Address], gold: Mapping[Subtrack, Address], actor: User
) -> CorpusImport:
    """With neither texts nor gold, release the stored texts again, named as the split now asks."""
    request = CorpusImport(
        split=split, actor=actor, texts=texts, gold={str(each.pk): place for each, place in gold.items()}
    )
    act_as_organizer(actor, split.challenge, f"Started the {str(request).lower()} for the split {split}")
    if split.first_run_at and (texts or not gold):
        raise NotAllowed(f"Teams have sent runs for the texts of {split}, so these and their names stay.")
    request.save()
    queue_job("import_corpus", queue=Queue.FRESH, scope=split.challenge.job_scope, import_id=str(request.id))
    return request


def import_corpus(claim: Claim, *, import_id: str) -> None:
    request = CorpusImport.objects.select_related("split__challenge", "actor").get(pk=import_id)
    reader = _Reader(request)
    try:
        reader.read()
        with claim.finishing():
            reader.store()
            request.status = CorpusImport.Status.DONE
            request.warnings = [warning.to_json() for warning in reader.warnings]
            request.save()
    except (Refused, NotAllowed, PermissionDenied) as error:
        refusal = error if isinstance(error, Refused) else Refused([Finding("not-allowed", str(error))])
        with claim.finishing():
            CorpusImport.objects.filter(pk=import_id).update(
                status=CorpusImport.Status.REFUSED,
                errors=[finding.to_json() for finding in refusal.errors],
                warnings=[finding.to_json() for finding in [*reader.warnings, *refusal.warnings]],
            )


def fail_import(*, import_id: str) -> None:
    CorpusImport.objects.filter(pk=import_id).update(status=CorpusImport.Status.FAILED)


@dataclass
class _Reader:
    request: CorpusImport
    texts: NewTexts | None = None
    gold: dict[Subtrack, Annotations] = field(default_factory=dict)
    gold_warnings: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    steps_begun: int = 0
    files: ExitStack = field(default_factory=ExitStack)
    places: dict[int, dict[Place, Source]] = field(default_factory=dict)

    def read(self) -> None:
        split = self.request.split
        with self.files:
            if self.request.renames:
                self._rename(split)
            elif self.request.texts:
                self._read_texts(split)
            if self.request.gold:
                self._read_gold(self.files.enter_context(_draft(split, self.texts)) if self.texts else split)
        self._begin("Storing")

    def store(self) -> None:
        request, before = self.request, self.request.split
        if request.actor is None:
            raise NotAllowed("The organizer who started this import has left. Start it again.")
        split = before.locked()
        if (split.texts.name, split.opaque_names) != (before.texts.name, before.opaque_names) or (
            request.renames and split.gold_id != before.gold_id
        ):
            raise NotAllowed(f"{split} was changed while this was being read. Start it again.")
        if self.texts:
            split = store_texts(split=split, texts=self.texts, actor=request.actor)
            for phase in [*([] if self.gold else split.phases.all()), *split.trained_phases.all()]:
                queue_baseline(phase)
        if self.gold:
            gold = NewGold(self.gold, split.texts.name or "", self.gold_warnings)
            request.version = store_gold(split=split, gold=gold, actor=request.actor)
            if not split.gold_id:
                preview_gold(version=request.version, actor=request.actor)

    def _read_texts(self, split: Split) -> None:
        self._begin("Reading the texts")
        sources = [self._open(address) for address in self.request.texts]
        self.texts = read_split_texts(split, sources)
        self.warnings += self.texts.warnings
        self.warnings += [
            Finding(
                "left-out", "This .txt file looks like a table, so it is not among the texts.", place.path
            )
            for file_id in {file_id for file_id, _ in self.request.texts}
            for place in places_of(self._file(file_id))
            if is_text(place.path) and not place.has_texts
        ]
        # Without a gold, the checklist can't know the background. Here the folders tell.
        folders = [{document_name(entry.path) for entry in source.entries} for source in sources]
        how = how_names_give_away(set().union(*folders), min(folders, key=len))
        if how and not split.opaque_names and not self.request.gold:
            message = (
                "The texts' names tell which folder they came from. If one folder is the background, "
                "edit the split to release them under opaque names."
            )
            self.warnings.append(Finding("telling-names", message))

    def _read_gold(self, split: Split) -> None:
        errors: list[Finding] = []
        for subtrack in split.challenge.subtracks.filter(pk__in=self.request.gold):
            self._begin(f"Checking the gold of {subtrack}")
            try:
                gold = read_split_gold(split, {subtrack: self._open(self.request.gold[str(subtrack.pk)])})
            except Refused as refusal:
                errors += refusal.errors
                self.gold_warnings += refusal.warnings
            else:
                self.gold |= gold.annotations
                self.gold_warnings += gold.warnings
        self.warnings += self.gold_warnings
        if errors:
            raise Refused(errors)

    def _rename(self, split: Split) -> None:
        self._begin("Renaming the texts")
        originals = original_names_of(split)
        archive = pack_texts({originals[name]: text for name, text in texts_of(split).items()})
        with open_source(archive, name="texts.zip", limits=settings.LIMITS) as source:
            self.texts = read_split_texts(split, [source])
        released = {original: name for name, original in (self.texts.original_names or {}).items()}
        new = {name: released.get(original, original) for name, original in originals.items()}
        for part in split.gold.parts.all() if split.gold else []:
            old = annotations_of(part)
            self.gold[part.subtrack] = replace(
                old,
                mentions={new[name]: mentions for name, mentions in old.mentions.items()},
                rankings={new[name]: codes for name, codes in old.rankings.items()},
            )

    def _open(self, address: Address) -> Source:
        file_id, number = address
        file = self._file(file_id)
        if file_id not in self.places:
            stream = self.files.enter_context(default_storage.open(str(file.file)))
            source = self.files.enter_context(open_source(stream, name=file.filename, limits=settings.LIMITS))
            self.places[file_id] = find_places(source)
        if (place := places_of(file)[number]) not in self.places[file_id]:
            raise NotAllowed(f"An earlier version of Baremo listed {file} otherwise. Upload it again.")
        return self.places[file_id][place]

    def _file(self, file_id: int) -> CorpusFile:
        file = self.request.split.challenge.corpus_files.filter(pk=file_id).first()
        if file is None:
            raise NotAllowed("A file that this import needs was deleted. Upload it again.")
        return file

    def _begin(self, step: str) -> None:
        CorpusImport.objects.filter(pk=self.request.pk).update(step=step, steps_done=self.steps_begun)
        self.steps_begun += 1


@contextmanager
def _draft(split: Split, texts: NewTexts) -> Iterator[Split]:
    """The split as it would be with new texts, unsaved, so that a gold can be checked on them first."""
    draft = copy(split)
    stored = [default_storage.save(f"drafts/{split.pk}-{token_hex(16)}", texts.archive)]
    if texts.original_names:
        stored.append(
            default_storage.save(f"{stored[0]}-names", ContentFile(json.dumps(texts.original_names)))
        )
    draft.texts, draft.original_names = stored[0], stored[1] if texts.original_names else ""
    try:
        yield draft
    finally:
        for name in stored:
            default_storage.delete(name)
