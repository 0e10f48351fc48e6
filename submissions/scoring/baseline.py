"""The baseline row: learnt from a phase's training data, then read and scored like any run."""

from collections.abc import Sequence

from django.core.files.base import ContentFile
from django.utils import timezone

from challenges.file_cleanup import delete_on_commit
from challenges.given_mentions import given_mentions
from challenges.models import Phase, Subtrack, SubtrackGold
from challenges.stored import annotations_of, known_documents, texts_of, zip_of
from evaluation.baseline import predict
from evaluation.formats import FORMATS
from evaluation.model.annotations import Annotations, numbered
from evaluation.model.labels import label_key
from evaluation.model.settings import Settings
from evaluation.writing import files_for
from jobs.execution.claims import Claim
from jobs.handlers import queue_job
from jobs.models import Queue

from ..intake.uploads import receiving
from ..models import Run, Upload
from ..signals import results_changed


def queue_baseline(phase: Phase) -> None:
    """Call this whenever the phase's texts, training data or baseline distance change."""
    scope = phase.challenge.job_scope
    queue_job("make_baseline", queue=Queue.BULK, scope=scope, lane=scope, phase_id=phase.pk)


def make_baseline(claim: Claim, *, phase_id: int) -> None:
    phase = Phase.objects.filter(pk=phase_id).first()
    if phase is None:
        with claim.finishing():
            return
    inputs = _inputs(phase)
    runs = _new_runs(phase)
    with claim.finishing():
        phase.split.locked()
        if _inputs(Phase.objects.get(pk=phase_id)) != inputs:
            # Whatever changed them has queued the baseline again.
            delete_on_commit(run.upload.file.name for run in runs)
            Upload.objects.filter(pk__in=[run.upload_id for run in runs]).delete()
            return
        phase.runs.filter(team=None, is_reference=False, withdrawn_at=None).update(
            withdrawn_at=timezone.now()
        )
        for subtrack in phase.offered_subtracks:
            results_changed.send(Run, phase=phase, subtrack=subtrack)
        for run in runs:
            run.save()
            queue_job(
                "score_upload",
                queue=Queue.BULK,
                scope=phase.challenge.job_scope,
                upload_id=str(run.upload_id),
            )


def _inputs(phase: Phase) -> object:
    training = set(phase.training.values_list("gold", flat=True))
    subtracks = {(each, each.teams_get_mentions and phase.split.gold_id) for each in phase.offered_subtracks}
    return phase.split.texts.name, phase.baseline_distance, training, subtracks


def _new_runs(phase: Phase) -> list[Run]:
    golds = SubtrackGold.objects.filter(version__in=phase.training.values("gold")).select_related("subtrack")
    with_mentions = [
        gold for gold in golds if gold.subtrack.kind_spec.has_spans and annotations_of(gold).mentions
    ]

    latest: dict[Subtrack, Annotations] = {}

    def lookup(teacher: Subtrack) -> Annotations:
        if teacher not in latest:
            latest.clear()  # Each may take hundreds of MB.
            training = [annotations_of(gold) for gold in with_mentions if gold.subtrack == teacher]
            latest[teacher] = predict(training, texts_of(phase.split), max_distance=phase.baseline_distance)
        return latest[teacher]

    corpora = sorted({split.corpus_name for split in phase.training.all()} - {""})
    runs = []
    for subtrack in phase.offered_subtracks if phase.split.texts else []:
        teacher = _teacher(subtrack, [gold.subtrack for gold in with_mentions])
        if name := subtrack.kind_spec.baseline_name:
            training = [annotations_of(gold) for gold in golds if gold.subtrack == (teacher or subtrack)]
            predictions = _own_baseline(phase, subtrack, training) if training else None
        else:
            name = f"Levenshtein lookup, distance {phase.baseline_distance}"
            predictions = lookup(teacher) if teacher and not phase.split.is_list else None
        if predictions:
            with receiving(_as_file(predictions, subtrack), sender=None) as upload:
                runs.append(Run(phase=phase, subtrack=subtrack, upload=upload, name=name, trained_on=corpora))
        del predictions  # Or they would stay in memory while the next are made.
    return runs


def _own_baseline(phase: Phase, subtrack: Subtrack, training: Sequence[Annotations]) -> Annotations | None:
    """Run a kind's own baseline. If it needs mentions and none are given, it looks up the training data's."""
    mentions = given_mentions(phase.split, subtrack)
    if subtrack.kind_spec.has_relations and not subtrack.teams_get_mentions:
        known = [
            Annotations({name: list(rows) for name, rows in each.with_entities.items()}) for each in training
        ]
        found = predict(
            known, texts_of(phase.split), max_distance=phase.baseline_distance, longest=True
        ).mentions
        mentions = {name: numbered(rows) for name, rows in found.items()}
    made = subtrack.kind_spec.baseline(training, known_documents(phase.split), mentions or {})
    return made if any(made.labelled.values()) else None


def _teacher(subtrack: Subtrack, with_mentions: Sequence[Subtrack]) -> Subtrack | None:
    """Choose whose gold the lookup learns from. A table of codes has no strings, so Coding takes Norm's."""
    if not (subtrack.kind_spec.has_baseline or subtrack.kind_spec.has_coded_mentions):
        return None
    if subtrack in with_mentions:
        return subtrack
    labels = set(map(label_key, subtrack.labels))
    fitting = {
        other
        for other in with_mentions
        if other.kind_spec.has_coded_mentions
        and (not labels or not other.labels or labels & set(map(label_key, other.labels)))
    }
    if len(fitting) > 1:
        fitting = {other for other in fitting if other.code_list_id == subtrack.code_list_id}
    # No row is better than one that was learnt from another entity type.
    return fitting.pop() if len(fitting) == 1 else None


def _as_file(predictions: Annotations, subtrack: Subtrack) -> ContentFile:
    name, kind = f"baseline-{subtrack.slug}", subtrack.kind_spec
    files = files_for(predictions, Settings(kind), name, {}, gold=False)
    if FORMATS[kind.format_key].is_folder:
        return ContentFile(zip_of(files.items()), name=f"{name}.zip")
    ((name, text),) = files.items()
    return ContentFile(text.encode(), name=name)
