"""A gold version as its organizers review it: what it changes, and how far its preview has come."""

from dataclasses import dataclass

from django.db import transaction

from accounts.models import User
from challenges.corpus import NewGold, has_new_settings, store_gold
from challenges.errors import NotAllowed
from challenges.models import GoldVersion, Split, Subtrack, SubtrackGold
from challenges.stored import annotations_of, settings_from
from evaluation.annotations import Annotations
from evaluation.difference import Difference, SettingChange, gold_difference, settings_difference
from evaluation.settings import Kind
from jobs.models import UNFINISHED
from jobs.progress import Progress
from leaderboard.publishing import publish_gold
from submissions.rescoring import runs_lacking, runs_under, switch_gold

from .failures import jobs_of


@dataclass(frozen=True)
class SubtrackDifference:
    subtrack: Subtrack
    gold: Difference
    settings: list[SettingChange]
    loses_gold: bool


def differences(before: GoldVersion | None, after: GoldVersion) -> list[SubtrackDifference]:
    def parts(version: GoldVersion | None) -> dict[int, SubtrackGold]:
        return {part.subtrack_id: part for part in version.parts.all()} if version else {}

    olds, news, result = parts(before), parts(after), []
    for subtrack in after.split.challenge.subtracks.filter(pk__in=[*olds, *news]):
        old, new = olds.get(subtrack.pk), news.get(subtrack.pk)
        was, now = (annotations_of(part) if part else Annotations() for part in (old, new))
        settings = (
            settings_difference(settings_from(old.scoring), settings_from(new.scoring)) if old and new else []
        )
        result.append(
            SubtrackDifference(subtrack, gold_difference(was, now, Kind(subtrack.kind)), settings, not new)
        )
    return result


def preview_progress(version: GoldVersion) -> Progress:
    """Counted from the runs, since one may arrive during the preview. One that no job is for has failed."""
    jobs = jobs_of(version.split.challenge).filter(name="rescore_run", state__in=UNFINISHED)
    # Asked before and after, because a job may end or be queued between two queries.
    earlier = list(jobs.all())
    lacking = {str(pk) for pk in runs_lacking(version).values_list("pk", flat=True)}
    coming = {job.arguments["run_id"] for job in [*earlier, *jobs.all()]}
    total = runs_under(version).count()
    return Progress(total=total, done=total - len(lacking), failed=len(lacking - coming))


@transaction.atomic
def version_new_settings(*, split: Split, actor: User) -> GoldVersion:
    """The published annotations under the subtracks' present settings."""
    split = split.locked()
    if not has_new_settings(split):
        raise NotAllowed(f"The boards of {split} are scored with the present settings already.")
    return store_gold(split=split, gold=NewGold({}, split.texts.name or "", []), actor=actor)


def needs_public_note(split: Split) -> bool:
    """Nobody has seen anything of a draft, so there is nobody to tell."""
    published = split.phases.exclude(published_at=None).exists()
    return split.challenge.is_open or split.first_run_at is not None or published


def publish_correction(*, version: GoldVersion, note: str, actor: User) -> None:
    if not needs_public_note(version.split):
        switch_gold(version=version, actor=actor)
    elif note:
        publish_gold(version=version, note=note, actor=actor)
    else:
        raise NotAllowed("Write a public note that says what changed and why.")
