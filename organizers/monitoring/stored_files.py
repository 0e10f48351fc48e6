"""Telling an operator whose a stored file is."""

from django.db.models import Model

from challenges.models import Challenge, SubtrackGold
from submissions.models import Run, Upload


def describe_owner(owner: Model) -> str:
    """Name the row that has a file, with its team and challenge. File names repeat, and tell nobody much."""
    described = f"the {owner._meta.verbose_name} {str(owner)!r}"
    if isinstance(owner, Upload) and (run := owner.runs.first()):
        return f"{described}, for {describe_owner(run)}"
    if isinstance(owner, Run):
        sender = f"the team {owner.team.name!r}" if owner.team else "no team"
        return f"{described} of {sender} in {owner.phase.challenge.slug} ({owner.get_absolute_url()})"
    parent = owner.version.split if isinstance(owner, SubtrackGold) else owner
    challenge: Challenge | None = getattr(parent, "challenge", None)
    return f"{described} in {challenge.slug}" if challenge else described
