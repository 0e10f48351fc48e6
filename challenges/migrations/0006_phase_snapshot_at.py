from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("challenges", "0005_drop_accepted_terms_at")]

    operations = [
        migrations.AddField(
            model_name="phase",
            name="snapshot_at",
            field=models.DateTimeField(
                editable=False,
                help_text="When its boards were first published while it stayed open.",
                null=True,
            ),
        ),
    ]
