import os
from pathlib import Path

import click

from .environment import data_dir_option, plain_failures


@click.command()
@click.option("--worker", "here", is_flag=True, help="Count only workers on this machine or container.")
@data_dir_option
def health(here: bool, data_dir: Path) -> None:
    """Say whether a worker is alive, and how old the queue is.

    Exits with 0 when the database answers and a worker is alive, and with 1 otherwise.
    """
    from django.apps import apps

    os.environ.update(BAREMO_DATA_DIR=str(data_dir.resolve()), DJANGO_SETTINGS_MODULE="baremo.settings")
    with plain_failures():
        # A container asks every few seconds, and the other apps take most of the time to load.
        apps.populate(["jobs"])
        from jobs.models import Job
        from jobs.upkeep.health import health_of, live_workers

        figures = health_of(Job.objects.all()).to_json()
        workers = live_workers(here=here).count()
    where = " on this machine" if here else ""
    click.echo(f"Workers alive{where}: {workers}")
    click.echo(f"Jobs waiting: {figures['jobs_waiting']}")
    click.echo(f"Age of the oldest: {figures['oldest_job_seconds']} s")
    if not workers:
        raise click.ClickException(f"No worker is alive{where}.")
