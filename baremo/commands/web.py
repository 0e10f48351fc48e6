from pathlib import Path

import click

from .environment import data_dir_option, port_option, processes_option, start_django
from .processes import HOST, become, ensure_port_is_free, web_command
from .serve import announce
from .services import check_services


@click.command()
@click.option("--host", default=HOST, show_default=True, help="The IPv4 address to listen on.")
@port_option
@processes_option
@data_dir_option
def web(host: str, port: int, processes: int, data_dir: Path) -> None:
    """Start just the web server."""
    ensure_port_is_free(port, host=host)
    start_django(data_dir, port=port)
    check_services()
    announce()
    become(web_command(host=host, port=port, processes=processes))
