from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("challenges", "0004_carry_over_terms_and_approvals"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="membership",
            name="accepted_terms_at",
        ),
    ]
