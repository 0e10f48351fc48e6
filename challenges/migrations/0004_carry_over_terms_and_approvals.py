"""Carry over what 0.1.0 kept only in part. Its audit log tells the rest."""

import hashlib

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

TERMS_CHANGED = r"^Changed the challenge .*(: |; )data terms(;|$)"


def keep_acceptances(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Record the present text for whoever accepted it. Of terms that changed since, only the time is known."""
    for challenge in apps.get_model("challenges", "Challenge").objects.all():
        change = challenge.audit_entries.filter(action__regex=TERMS_CHANGED).order_by("created_at").last()
        for member in challenge.memberships.exclude(accepted_terms_at=None).order_by("accepted_terms_at"):
            is_outdated = change and member.accepted_terms_at < change.created_at
            text = "" if is_outdated else challenge.terms.replace("\r\n", "\n").strip()
            if text or is_outdated:
                version, _ = challenge.terms_versions.get_or_create(
                    sha256=hashlib.sha256(text.encode()).hexdigest() if text else "", text=text
                )
                version.acceptances.create(user_id=member.user_id, accepted_at=member.accepted_terms_at)


def mark_withdrawn_approvals(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for team in apps.get_model("challenges", "Team").objects.filter(
        is_approved=False, challenge__needs_approval=True
    ):
        if team.challenge.audit_entries.filter(action=f"Withdrew the approval of the team {team.name}"):
            team.exclusion = "suspended"
            team.save(update_fields=["exclusion"])


class Migration(migrations.Migration):
    dependencies = [("challenges", "0003_terms_and_exclusion")]

    operations = [migrations.RunPython(keep_acceptances), migrations.RunPython(mark_withdrawn_approvals)]
