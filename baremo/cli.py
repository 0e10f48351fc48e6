"""The `baremo` command: the scorer's subcommands, and the server's."""

from evaluation.cli import COMMANDS, LazyGroup

SERVER_COMMANDS: dict[str, str] = {}

main = LazyGroup(COMMANDS | SERVER_COMMANDS, help="Score runs, and host shared tasks.")
