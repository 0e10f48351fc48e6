from pathlib import Path

import click

from .environment import data_dir_option, start_django


@click.command()
@data_dir_option
def migrate(data_dir: Path) -> None:
    """Bring the database up to date, as every start does."""
    start_django(data_dir)
    click.echo("The database is up to date.")
