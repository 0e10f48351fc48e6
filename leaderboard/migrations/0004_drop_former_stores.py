from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0003_move_statistics")]

    operations = [migrations.DeleteModel("BoardStatistics"), migrations.DeleteModel("Comparison")]
