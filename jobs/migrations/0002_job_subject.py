from typing import Any

from django.db import migrations, models


def name_subjects(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    for pk, arguments in list(jobs.values_list("pk", "arguments")):
        subject = " ".join(f"{key}={arguments[key]}" for key in sorted(arguments) if key.endswith("_id"))
        jobs.filter(pk=pk).update(subject=subject)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="job",
            name="subject",
            field=models.CharField(
                db_default="", db_index=True, help_text="See `subject_of`.", max_length=200
            ),
        ),
        migrations.RunPython(name_subjects),
    ]
