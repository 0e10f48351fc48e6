"""The migrations and the models describe the same database."""

from django.core.management import call_command
from django.db import connection


def test_no_change_of_a_model_lacks_its_migration(db, capsys):
    call_command("makemigrations", dry_run=True)
    assert capsys.readouterr().out == "No changes detected\n"


def test_every_table_is_a_models_or_one_of_djangos_own(db):
    tables = set(connection.introspection.table_names())
    assert tables == {"cache", "django_migrations", *connection.introspection.django_table_names()}
