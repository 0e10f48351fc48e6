from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def mark_published(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A version was published if it is in use, was kept or built on, or the audit log says so."""
    for version in apps.get_model("challenges", "GoldVersion").objects.select_related("split"):
        split, name = version.split, f"gold version {version.number}"
        logged = models.Q(action=f"Made {name} the gold of {split.title}") | models.Q(
            action__startswith=f"Moved the boards of {split.title} from ", action__endswith=f" to {name}"
        )
        if (
            split.gold_id == version.pk
            or version.publications.exists()
            or split.gold_versions.filter(based_on=version.number).exists()
            or apps.get_model("challenges", "AuditEntry").objects.filter(logged, challenge=split.challenge_id)
        ):
            version.was_published = True
            version.save(update_fields=["was_published"])


class Migration(migrations.Migration):
    dependencies = [
        ("challenges", "0001_initial"),
        ("leaderboard", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="goldversion",
            name="was_published",
            field=models.BooleanField(default=False, help_text="Boards show it, or once did."),
        ),
        migrations.RunPython(mark_published, migrations.RunPython.noop),
    ]
