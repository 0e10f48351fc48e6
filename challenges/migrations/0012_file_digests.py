from typing import Any

from django.db import migrations, models


def copy_receipts(apps: Any, schema_editor: Any) -> None:
    """An upload's digest is its receipt's. `record_missing_digests` gives the other files theirs."""
    digest = apps.get_model("challenges", "FileDigest")
    uploads = apps.get_model("submissions", "Upload").objects.exclude(file="").values_list("file", "sha256")
    digest.objects.bulk_create((digest(name=name, sha256=sha256) for name, sha256 in uploads), batch_size=500)


class Migration(migrations.Migration):
    dependencies = [
        ("challenges", "0011_new_scoring_keys"),
        ("submissions", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FileDigest",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("sha256", models.CharField(max_length=64)),
            ],
        ),
        migrations.RunPython(copy_receipts, migrations.RunPython.noop),
    ]
