"""Scoring runs again, and moving a split from one gold version to another.

A correction and a rollback go the same way: preview a version, wait until every run has a score under
it, then switch. Boards read only the published version, so they never mix two.
"""

from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import User
from challenges.errors import NotAllowed
from challenges.models import Challenge, GoldVersion, Phase, Split
from challenges.roles import act_as_organizer
from jobs.handlers import queue_jobs

from .baseline import queue_baseline
from .models import Evaluation, Rescoring, Run
from .scoring import mark_scored
from .signals import results_changed


@transaction.atomic
def rescore(*, challenge: Challenge, phase: Phase | None = None, actor: User) -> Rescoring:
    """Score every run of the phase, or of the whole challenge, again. The baseline is one of them."""
    act_as_organizer(actor, challenge, f"Re-scored {phase or 'every phase'}")
    rescoring = Rescoring.objects.create(challenge=challenge, phase=phase)
    runs = Run.objects.readable().filter(phase__in=[phase] if phase else challenge.phases.all())
    _queue(runs, challenge, again=True, batch=rescoring.id)
    return rescoring


def runs_under(version: GoldVersion) -> QuerySet[Run]:
    """The runs that its boards show. A disqualified one holds nothing up: see `catch_up`."""
    runs = Run.objects.readable().standing()
    return runs.filter(phase__split=version.split_id, subtrack__in=version.parts.values("subtrack"))


def runs_lacking(version: GoldVersion) -> QuerySet[Run]:
    """The runs that still need a score under a gold version."""
    return runs_under(version).filter(
        ~Exists(Evaluation.objects.filter(run=OuterRef("pk"), gold_version=version))
    )


def catch_up(run: Run) -> None:
    """Score a reinstated run under the gold versions that came while it was out."""
    runs = Run.objects.readable().filter(pk=run.pk)
    mark_scored(runs, run.phase.split.locked())
    _queue(runs, run.phase.challenge)


@transaction.atomic
def preview_gold(*, version: GoldVersion, actor: User) -> None:
    """Score every run under a version, unseen. A split's first gold takes effect at once."""
    split = version.split.locked()
    if version.texts_name != split.texts.name:
        raise NotAllowed(f"The texts were replaced after {version} was made. Upload the gold again.")
    if version == split.gold:
        raise NotAllowed(f"The boards already show {version}.")
    if split.gold and version.based_on is not None and version.based_on < split.gold.number < version.number:
        raise NotAllowed(
            f"{split.gold} was published after {version} was made, which would undo it. Upload it again."
        )
    if split.gold:
        act_as_organizer(actor, split.challenge, f"Started a preview of {version} of {split}")
        split.candidate = version
        split.save(update_fields=["candidate"])
    else:
        act_as_organizer(actor, split.challenge, f"Made {version} the gold of {split}")
        _make_published(split, version)
        for phase in split.phases.all():
            queue_baseline(phase)
    _queue(runs_lacking(version), split.challenge)


@transaction.atomic
def discard_preview(*, split: Split, actor: User) -> None:
    split = split.locked()
    if not split.candidate:
        raise NotAllowed(f"No gold version of {split} is being previewed.")
    act_as_organizer(actor, split.challenge, f"Discarded the preview of {split.candidate} of {split}")
    split.candidate = None
    split.save(update_fields=["candidate"])


@transaction.atomic
def switch_gold(*, version: GoldVersion, actor: User) -> None:
    """Move every board of the split to the previewed version at once."""
    split = version.split.locked()
    if split.candidate != version:
        raise NotAllowed(f"Preview {version} before publishing it.")
    if waiting := runs_lacking(version).count():
        raise NotAllowed(
            f"{waiting} of the runs have no score under {version} yet. Wait for the preview to finish."
        )
    act_as_organizer(actor, split.challenge, f"Moved the boards of {split} from {split.gold} to {version}")
    _make_published(split, version)


def _make_published(split: Split, version: GoldVersion) -> None:
    split.gold, split.candidate = version, None
    split.save(update_fields=["gold", "candidate"])
    mark_scored(Run.objects.readable().standing().filter(phase__split=split), split)
    for phase in split.trained_phases.all():
        queue_baseline(phase)
    for phase in split.phases.all():
        for subtrack in split.challenge.subtracks.all():
            results_changed.send(Run, phase=phase, subtrack=subtrack)


def _queue(
    runs: QuerySet[Run], challenge: Challenge, *, again: bool = False, batch: UUID | None = None
) -> None:
    arguments = [
        {"run_id": str(pk), "again": again} for pk in runs.order_by("subtrack").values_list("pk", flat=True)
    ]
    queue_jobs("rescore_run", arguments, scope=challenge.job_scope, batch=batch)
