from typing import Any

from django.db import migrations, models


def leave_mail_to_the_mailer(apps: Any, schema_editor: Any) -> None:
    apps.get_model("jobs", "Job").objects.filter(name="send_mail").update(lane="mail", is_held=True)


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_job_subject"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="is_held",
            field=models.BooleanField(
                db_default=False, default=False, help_text="The broker mustn't get it yet."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="lane",
            field=models.CharField(db_default="", default="", help_text="See `jobs.lanes`.", max_length=100),
        ),
        migrations.AddField(
            model_name="worker",
            name="fresh_processes",
            field=models.PositiveIntegerField(db_default=0, help_text="How many of its own take uploads."),
        ),
        migrations.RunPython(leave_mail_to_the_mailer, migrations.RunPython.noop),
    ]
