from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

DEFAULTS = {"columns": [], "undirected": False, "metrics": [], "ranked_by": ""}


def add_keys(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Give each stored gold the settings that it was scored with, under the new keys."""
    for gold in apps.get_model("challenges", "SubtrackGold").objects.iterator():
        gold.scoring = DEFAULTS | gold.scoring
        gold.save(update_fields=["scoring"])


class Migration(migrations.Migration):
    dependencies = [("challenges", "0010_other_tasks")]

    operations = [migrations.RunPython(add_keys, migrations.RunPython.noop)]
