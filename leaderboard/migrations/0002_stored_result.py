from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0001_initial")]

    operations = [
        migrations.RenameModel("Analysis", "StoredResult"),
        migrations.AlterModelOptions("storedresult", {}),
        migrations.AlterField(
            "storedresult",
            "inputs",
            models.JSONField(
                default=dict, help_text="All that decides the result, by names that never change."
            ),
        ),
        migrations.AddField(
            "storedresult",
            "started",
            models.PositiveIntegerField(default=0, help_text="How many revisions were begun."),
        ),
        migrations.AddField(
            "storedresult",
            "revision",
            models.PositiveIntegerField(default=0, help_text="Which of them `result` is."),
        ),
    ]
