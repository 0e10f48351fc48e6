import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("challenges", "0002_gold_version_was_published"),
        ("organizers", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpusfile",
            name="split",
            field=models.ForeignKey(
                help_text="On whose page it was uploaded.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="challenges.split",
            ),
        ),
        migrations.AddField(
            model_name="corpusimport",
            name="adds_texts",
            field=models.BooleanField(default=False, help_text="The present texts stay beside the new ones."),
        ),
        migrations.AddField(
            model_name="corpusimport",
            name="may_drop_gold",
            field=models.BooleanField(default=False, help_text="If it doesn't fit the new texts."),
        ),
    ]
