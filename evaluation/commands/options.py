"""What the commands' options have in common."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ..settings import Kind

Function = TypeVar("Function", bound=Callable[..., Any])

EXISTING_PATH = click.Path(exists=True)
KINDS = click.Choice([kind.value for kind in Kind], case_sensitive=False)

codes_option = click.option(
    "-c", "--codes", "--valid_codes_path", "codes", type=EXISTING_PATH, help="The list of valid codes."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class ListsCommand(click.Command):
    """Reads `--texts a b` as `--texts a --texts b`. Click has no option that takes any number of values."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lists = {name for param in self.params if isinstance(param, ListOption) for name in param.opts}
        spelled_out: list[str] = []
        option = None
        for arg in args:
            if arg.startswith("-"):
                option = arg.partition("=")[0]
            elif option in lists and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(arg)
        return super().parse_args(ctx, spelled_out)


class ListOption(click.Option):
    """Marks an option of a `ListsCommand` that takes every value up to the next option."""


def folders_option(name: str, description: str) -> Callable[[Function], Function]:
    return click.option(
        name,
        cls=ListOption,
        multiple=True,
        required=True,
        type=EXISTING_PATH,
        metavar="DIR [DIR ...]",
        help=description,
    )
