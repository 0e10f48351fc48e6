"""What every command of the server does first."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="BAREMO_DATA_DIR",
    default="baremo-data",
    show_default=True,
    help="The folder for uploads and, by default, the database.",
)
port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


def start_django(data_dir: Path, *, port: int | None = None, migrate: bool = True) -> None:
    """Settings come from the environment, which the web and worker processes inherit."""
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import call_command

    os.environ["BAREMO_DATA_DIR"] = str(data_dir.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "baremo.settings"
    if port:
        os.environ.setdefault("BAREMO_URL", f"http://127.0.0.1:{port}")
    try:
        django.setup()
    except (ImproperlyConfigured, OSError) as error:
        raise click.ClickException(str(error)) from error
    if migrate:
        call_command("migrate", verbosity=0)
        call_command("createcachetable")


@contextmanager
def plain_errors() -> Iterator[None]:
    """A refused file or a broken rule ends a command with its message, and no traceback."""
    from challenges.errors import NotAllowed
    from evaluation.findings import Refused

    try:
        yield
    except (NotAllowed, Refused) as error:
        raise click.ClickException(str(error)) from error
